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
    /// Without categories the list is empty. A category with no games is left out, with a warning.
    pub fn categories(&self) -> Vec<(String, Games)> {
        let categories = self.cells.categories().into_iter();
        categories.map(|(name, cells)| (name, Self::new(cells))).collect()
    }
}

impl fmt::Debug for Games {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Games")
            .field("columns", &self.cells.layout.columns)
            .field("cells", &self.cells.len())
            .finish()
    }
}
