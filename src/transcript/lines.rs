//! A batch of a command's output, as plain text.

/// Lines on their way from the transcript to the filter and the disk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    /// Each line ends with `\n`. Only a piece of a line too long to hold lacks it; the next batch continues that line.
    pub text: String,
    /// Ascending offsets in `text` of the starts of the lines that had red text.
    pub red: Vec<usize>,
}
