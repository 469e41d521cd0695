//! Fixed-function state of the pipeline.
