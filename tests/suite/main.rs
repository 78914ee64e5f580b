//! Tests of the product as its users meet it. One binary holds them all, so that it links once.

mod checks;
mod comparisons;
mod coverage;
mod docs;
mod estimates;
mod fitting;
mod flags;
mod formats;
mod honesty;
mod inputs;
mod layers;
mod logs;
mod online;
mod release;
mod safety;
mod solving;
mod support;
mod vectors;
