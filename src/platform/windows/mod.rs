//! Windows: two consoles, Job Objects and a rebuilt environment.
