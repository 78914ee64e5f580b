//! The public handle on merged games.

use std::fmt;
use std::sync::Arc;

use super::cells::Cells;

/// Games read from tables or logs and merged into counts. Cloning is cheap.
///
/// ```
/// # use arenafit::{Columns, Games};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// assert_eq!(games.table().columns()[0], "protocol");
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
pub struct Games {
    pub(crate) cells: Arc<Cells>,
}

impl Games {
    pub(crate) fn new(cells: Cells) -> Self {
        Self { cells: Arc::new(cells) }
    }

    /// The games of each category of [`Columns::by`](crate::Columns::by), in order of name.
    /// Without categories the list is empty.
    pub fn categories(&self) -> Vec<(String, Games)> {
        let Some(column) = self.cells.layout.by else { return Vec::new() };
        let part = |(name, level): (&String, u32)| {
            (name.clone(), Self::new(self.cells.subset(column, level)))
        };
        self.cells.levels[column].iter().zip(0..).map(part).collect()
    }
}

impl fmt::Debug for Games {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (columns, cells) = (&self.cells.layout.columns, self.cells.len());
        f.debug_struct("Games").field("columns", columns).field("cells", &cells).finish()
    }
}
