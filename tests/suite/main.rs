//! Tests of the product as its users meet it. One binary holds them all, so that it links once.

mod account;
mod binary;
mod checks;
mod comparisons;
mod coverage;
mod damage;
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
mod outcomes;
mod records;
mod release;
mod safety;
mod shaping;
mod solving;
mod support;
mod vectors;
