//! Whatever an inner shell prints, and whatever is typed meanwhile, it cannot act as the session's own shell, and no
//! command starts twice or after it was withdrawn.

use crate::{
    id::CommandId,
    shell::{InnerRequest, InnerState, Shell, ShellEvent, Startup, Tracker, WorkingState},
    store::Author,
    terminal::{Mark, Text},
};

/// The marks of a well-behaved shell, which random bytes would be slow to find.
const MARKS: [&str; 14] = [
    "A",
    "B;k",
    "B;e",
    "C;a",
    "C;a;-",
    "C;p;-",
    "D;0",
    "D;3;-",
    "M;-",
    "N;t;/srv",
    "H;bash;ada;web1",
    "R",
    "P;h",
    "F;4",
];

struct Stage {
    tracker: Tracker,
    inner: Option<InnerState>,
    /// Submitted, and neither started nor given up.
    open: Vec<CommandId>,
}

/// Each step is a byte that chooses an action, and then its text, up to a byte 0xff.
pub fn check(data: &[u8]) {
    let [fenced, steps @ ..] = data else { return };
    let mut stage = Stage::running_a_command(Startup { fenced: fenced & 1 == 1, ..Startup::default() });
    // What a bash with the process id 7 answers.
    stage.enter("0=7=b=");
    for step in steps.split(|&byte| byte == 0xff) {
        let [action, text @ ..] = step else { continue };
        stage.act(*action, &String::from_utf8_lossy(text));
        stage.check_outbox();
        assert!(stage.tracker.is_running());
    }
}

impl Stage {
    fn running_a_command(startup: Startup) -> Self {
        let shell = Shell::choose(Some("sh")).or_else(|_| Shell::choose(None)).expect("there is a shell");
        let (tracker, _) = Tracker::open(&shell, WorkingState::default(), startup).expect("the hooks are written");
        let mut stage = Self { tracker, inner: None, open: Vec::new() };
        let nonce = stage.tracker.nonce().to_owned();
        stage.mark(&nonce, "B;k");
        stage.tracker.submit(CommandId::random(), "ssh web1", None).expect("the request is written");
        stage.mark(&nonce, "C;a");
        stage.tracker.take_outbox();
        stage
    }

    fn act(&mut self, action: u8, text: &str) {
        let nonces: Vec<String> = self.tracker.inner_nonces().map(str::to_owned).collect();
        let nonce = if action & 128 == 0 { nonces.last() } else { nonces.first() }.cloned().unwrap_or_default();
        let choice = usize::from(action % 32);
        let Some(other) = choice.checked_sub(MARKS.len()) else { return self.mark(&nonce, MARKS[choice]) };
        match other {
            0..4 => self.mark(&nonce, text),
            4 => self.tracker.read(Mark::Fence { nonce }),
            5 => self.enter(text),
            6 => self.tracker.stop_entering(),
            7..10 => self.submit(text),
            10 => self.tracker.withdraw(),
            11 => self.tracker.note_interrupt(),
            12 => self.tracker.note_keys(Author::Person, text.as_bytes()),
            13 => self.tracker.note_keys(Author::Ai, text.as_bytes()),
            14 => self.tracker.offer(text, action & 64 == 0),
            _ => drop(self.tracker.read_text(Text::own(text))),
        }
    }

    fn mark(&mut self, nonce: &str, text: &str) {
        let (kind, fields) = text.split_once(';').unwrap_or((text, ""));
        self.tracker.read(Mark::Sequence { kind: kind.into(), nonce: nonce.into(), fields: fields.into() });
    }

    /// Has the probe typed, and gives `answer` to it.
    fn enter(&mut self, answer: &str) {
        self.tracker.enter(false, None);
        let keys = self.check_outbox();
        let word = keys.split(['"', '=']).nth(1).unwrap_or_default();
        self.tracker.read_text(Text::own(&format!("{word}=42={answer}\r\n")));
    }

    fn submit(&mut self, text: &str) {
        let Some(inner) = &self.inner else { return };
        let request = InnerRequest { id: CommandId::random(), text: text.into(), shown: text.into() };
        self.open.push(request.id.clone());
        self.tracker.submit_inside(inner.identity.level, request);
    }

    /// Gives the keys that were to be typed.
    fn check_outbox(&mut self) -> String {
        let outbox = self.tracker.take_outbox();
        for event in outbox.events {
            match event {
                ShellEvent::InnerChanged(inner) => self.inner = inner,
                ShellEvent::AiStarted(id) | ShellEvent::Withdrawn(id) | ShellEvent::Unconfirmed(id) => {
                    let at = self.open.iter().position(|open| *open == id).expect("each command has one fate");
                    self.open.remove(at);
                }
                ShellEvent::Ready | ShellEvent::PromptStarts | ShellEvent::StateChanged(_) | ShellEvent::Notice(_) => {
                    panic!("an inner shell spoke for the session's own")
                }
                _ => {}
            }
        }
        outbox.keys
    }
}
