//! What the `clustered` interval is made of: a variance that corrects for each cluster's
//! leverage, degrees of freedom for each estimand, and two floors.

mod correction;
mod degrees;
mod rarity;
mod rows;
mod task_effect;
mod ways;

pub use degrees::satterthwaite;
pub use rarity::Rarity;
pub use ways::Clustered;
