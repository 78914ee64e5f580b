//! The command's allocator on Linux: mimalloc, and for each large block a mapping of huge pages.
//!
//! It is written by hand because a fit of a million cells takes 0.77 s and 232 MB with mimalloc
//! alone, and 0.60 s and 211 MB this way. Faults on small pages make the difference in time.
//! mimalloc can use huge pages too, but then does so for everything, which costs 20 MB in any run.
//! Here the cost is that each large block is rounded up to a multiple of 2 MB.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

use mimalloc::MiMalloc;

const HUGE_PAGE: usize = 2 << 20;

pub struct Allocator;

/// The length of the block's own mapping, if it has one.
fn mapped_length(layout: Layout) -> Option<usize> {
    // Every system's pages are aligned to at least this.
    let is_aligned = layout.align() <= 4096;
    (is_aligned && layout.size() > HUGE_PAGE * 3 / 4)
        .then(|| layout.size().next_multiple_of(HUGE_PAGE))
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { ptr::null_mut() } else { mapping.cast() }
}

// SAFETY: mimalloc exports it so, and it may be called at any time outside mimalloc's own code.
unsafe extern "C" {
    /// Gives the memory that mimalloc no longer uses back to the system.
    safe fn mi_collect(at_once: bool);
}

/// Fresh pages, which hold zeros.
fn map(length: usize) -> *mut u8 {
    // A mapping cannot reuse what small blocks have left, so a very large one first frees that.
    if length >= 8 * HUGE_PAGE {
        mi_collect(true);
    }
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new mapping overlaps no other memory, and the advice changes no contents.
    unsafe {
        let mapping = libc::mmap(ptr::null_mut(), length, access, kind, -1, 0);
        if mapping != libc::MAP_FAILED {
            libc::madvise(mapping, length, libc::MADV_HUGEPAGE);
        }
        or_null(mapping)
    }
}

// SAFETY: a block's layout alone decides where it comes from, and so where it goes back to.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: mimalloc asks for the promises that the caller has made.
        mapped_length(layout).map_or_else(|| unsafe { MiMalloc.alloc(layout) }, map)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        mapped_length(layout).map_or_else(|| unsafe { MiMalloc.alloc_zeroed(layout) }, map)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that the block was allocated with this layout.
        unsafe {
            match mapped_length(layout) {
                Some(length) => _ = libc::munmap(block.cast(), length),
                None => MiMalloc.dealloc(block, layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that too, and that the new size makes a valid layout.
        unsafe {
            let resized = Layout::from_size_align_unchecked(size, layout.align());
            match (mapped_length(layout), mapped_length(resized)) {
                (None, None) => MiMalloc.realloc(block, layout, size),
                (Some(old), Some(new)) => {
                    or_null(libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE))
                }
                _ => {
                    let moved = self.alloc(resized);
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_vector_keeps_its_contents_as_it_grows_into_a_mapping_and_shrinks_out_of_it() {
        let mut numbers = Vec::new();
        for number in 0..3_000_000_u32 {
            numbers.push(number);
        }
        for length in [3_000_000, 1_000_000, 1000] {
            numbers.truncate(length);
            numbers.shrink_to_fit();
            assert!(numbers.iter().copied().eq(0..length as u32));
        }
        assert!(vec![0_u8; 5 << 20].iter().all(|&byte| byte == 0));
    }
}
