//! Kept output against real files.
