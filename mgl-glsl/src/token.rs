//! Tokens, and the table that turns their text into small numbers.
//!
//! Text is hashed once, by the lexer. Macros, keywords and scopes are then vectors indexed by [`Symbol`].

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A place in the source, as the log shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u16,
    pub source: u16,
}

impl Position {
    /// Where a message about the whole shader points.
    pub const START: Self = Self { line: 1, column: 1, source: 0 };
}

impl From<Position> for mgl_ir::Span {
    fn from(at: Position) -> Self {
        Self { source: at.source.into(), line: at.line, column: at.column.into() }
    }
}

impl From<mgl_ir::Span> for Position {
    fn from(span: mgl_ir::Span) -> Self {
        Self { source: span.source as u16, line: span.line, column: span.column as u16 }
    }
}

/// The text of an identifier or a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The text of every symbol.
pub struct Names<'a> {
    symbols: FxHashMap<Cow<'a, [u8]>, Symbol>,
    texts: Vec<Cow<'a, str>>,
}

impl<'a> Names<'a> {
    /// An empty table with room for the symbols that a source of this length usually has.
    pub fn for_source(source: &[u8]) -> Self {
        let count = (source.len() / 64).min(4096);
        Self { symbols: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher), texts: Vec::with_capacity(count) }
    }

    #[inline]
    pub fn intern(&mut self, text: Cow<'a, [u8]>) -> Symbol {
        self.symbols.get(&*text).copied().unwrap_or_else(|| self.add(text))
    }

    fn add(&mut self, text: Cow<'a, [u8]>) -> Symbol {
        let symbol = Symbol(self.texts.len() as u32);
        self.texts.push(match &text {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(bytes).into_owned().into(),
        });
        self.symbols.insert(text, symbol);
        symbol
    }

    /// The symbol of a text, if the source has it.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text.as_bytes()).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }
}

macro_rules! token_kinds {
    ($($name:ident $text:literal)*) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($name,)*
        }

        impl Kind {
            /// The text of punctuation, or words for any other kind.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

token_kinds! {
    Identifier "an identifier" Number "a number" Stray "a stray character" Newline "the end of the line"
    End "the end of the source" Parameter "a macro parameter" EndOfMacro "the end of a macro"
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Dot "." Comma "," Colon ":" Semicolon ";" Question "?" Hash "#" Paste "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" ShiftLeft "<<" ShiftRight ">>" Ampersand "&" Bar "|" Caret "^"
    Tilde "~" Bang "!" Increment "++" Decrement "--" And "&&" Or "||" Xor "^^"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Equal "==" NotEqual "!="
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    ShiftLeftAssign "<<=" ShiftRightAssign ">>=" AmpersandAssign "&=" BarAssign "|=" CaretAssign "^="
}

impl Kind {
    /// How tightly a binary operator binds, from 1, in `#if` and in the language alike.
    pub fn precedence(self) -> Option<u8> {
        Some(match self {
            Self::Or => 1,
            Self::Xor => 2,
            Self::And => 3,
            Self::Bar => 4,
            Self::Caret => 5,
            Self::Ampersand => 6,
            Self::Equal | Self::NotEqual => 7,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 8,
            Self::ShiftLeft | Self::ShiftRight => 9,
            Self::Plus | Self::Minus => 10,
            Self::Star | Self::Slash | Self::Percent => 11,
            _ => return None,
        })
    }

    /// The operator of a compound assignment.
    pub fn compounded(self) -> Option<Self> {
        Some(match self {
            Self::PlusAssign => Self::Plus,
            Self::MinusAssign => Self::Minus,
            Self::StarAssign => Self::Star,
            Self::SlashAssign => Self::Slash,
            Self::PercentAssign => Self::Percent,
            Self::ShiftLeftAssign => Self::ShiftLeft,
            Self::ShiftRightAssign => Self::ShiftRight,
            Self::AmpersandAssign => Self::Ampersand,
            Self::BarAssign => Self::Bar,
            Self::CaretAssign => Self::Caret,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// White space stands before it.
    pub spaced: bool,
    /// It names a macro that was being expanded when it was read, so it is never expanded.
    pub painted: bool,
    /// The text, or for a stray character its byte, or for a macro parameter its number.
    pub symbol: Symbol,
    pub at: Position,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, at: Position) -> Self {
        Self { kind, spaced: false, painted: false, symbol, at }
    }

    pub fn text<'n>(&self, names: &'n Names<'_>) -> Cow<'n, str> {
        match self.kind {
            Kind::Identifier | Kind::Number => names.text(self.symbol).into(),
            Kind::Stray if (self.symbol.0 as u8).is_ascii_graphic() => {
                char::from(self.symbol.0 as u8).to_string().into()
            }
            Kind::Stray => (self.symbol.0 as u8).escape_ascii().to_string().into(),
            kind => kind.text().into(),
        }
    }

    /// The token as a message names it.
    pub fn describe(&self, names: &Names<'_>) -> String {
        match self.kind {
            Kind::End | Kind::Newline => self.kind.text().into(),
            _ => format!("`{}`", self.text(names)),
        }
    }
}
