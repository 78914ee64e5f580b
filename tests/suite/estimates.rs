//! Every kind of interval, for every kind of estimand.
