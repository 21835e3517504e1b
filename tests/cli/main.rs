//! Riverlet as its user meets it: the real binary, against real servers on loopback.

mod alerts;
mod config;
mod corpus;
mod digest;
mod enriching;
mod faults;
mod fetching;
mod guard;
mod identity;
mod managing;
mod manners;
mod mirrors;
mod model_publisher;
mod pages;
mod reading;
mod rules;
mod scraping;
mod secrets;
mod serving;
mod site;
mod stories;
mod summaries;
mod support;
mod transfer;
mod vectors;
mod webhooks;
