//! Splits bytes into tokens.
//!
//! The source is never decoded: GLSL is ASCII outside comments, and a comment may hold any bytes in any encoding.
//! A line ends at LF, CR, CR LF or LF CR.

use std::borrow::Cow;

use crate::token::{Kind, Position};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The length of the line ending that `bytes` starts with, or 0.
fn line_ending(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Joins each line that ends in a backslash to the next. The line endings taken out follow the joined line, so that
/// later lines keep their numbers.
pub fn join_continued_lines(source: &[u8]) -> Cow<'_, [u8]> {
    if !source.contains(&b'\\') {
        return source.into();
    }
    let mut joined = Vec::with_capacity(source.len());
    let (mut rest, mut owed) = (source, 0);
    while let Some(end) = rest.iter().position(|byte| matches!(byte, b'\r' | b'\n')) {
        match rest[..end].strip_suffix(b"\\").filter(|text| !ends_within_character(text)) {
            Some(text) => {
                joined.extend_from_slice(text);
                owed += 1;
            }
            None => {
                joined.extend_from_slice(&rest[..end]);
                joined.resize(joined.len() + 1 + std::mem::take(&mut owed), b'\n');
            }
        }
        rest = &rest[end + line_ending(&rest[end..])..];
    }
    joined.extend_from_slice(rest);
    joined.into()
}

/// Whether the byte after `text` would be the second of a character. In GBK and Shift JIS that can be a backslash.
fn ends_within_character(text: &[u8]) -> bool {
    let high_bytes = text.iter().rev().take_while(|byte| !byte.is_ascii()).count();
    high_bytes % 2 == 1 && str::from_utf8(text).is_err()
}

/// A token before its text is interned.
pub struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub spaced: bool,
    pub at: Position,
}

pub struct Lexer<'a> {
    source: &'a [u8],
    offset: usize,
    line_start: usize,
    pub line: u32,
    pub source_number: u16,
    /// Where a comment began that never ended.
    pub open_comment: Option<Position>,
}

fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, offset: 0, line_start: 0, line: 1, source_number: 0, open_comment: None }
    }

    fn position(&self) -> Position {
        let column = u16::try_from(self.offset - self.line_start + 1).unwrap_or(u16::MAX);
        Position { line: self.line, column, source: self.source_number }
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.offset..]
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        let rest = self.rest();
        self.offset += rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
    }

    fn end_line(&mut self) {
        self.offset += line_ending(self.rest());
        self.line_start = self.offset;
        self.line = self.line.wrapping_add(1);
    }

    fn skip_block_comment(&mut self) {
        let start = self.position();
        self.offset += 2;
        loop {
            self.skip_while(|byte| !matches!(byte, b'*' | b'\r' | b'\n'));
            match self.rest() {
                [] => return self.open_comment = Some(start),
                [b'*', b'/', ..] => return self.offset += 2,
                [b'*', ..] => self.offset += 1,
                _ => self.end_line(),
            }
        }
    }

    #[inline(never)]
    fn skip_space(&mut self) {
        loop {
            match self.rest() {
                // Programs often count a string's terminator in its length.
                [b' ' | b'\t' | 0x0B | 0x0C | 0, ..] => self.offset += 1,
                [b'/', b'/', ..] => self.skip_while(|byte| byte != b'\r' && byte != b'\n'),
                [b'/', b'*', ..] => self.skip_block_comment(),
                // Loaders paste files together, so a mark can stand anywhere.
                rest @ [0xEF, ..] if rest.starts_with(BYTE_ORDER_MARK) => {
                    self.offset += BYTE_ORDER_MARK.len();
                    self.line_start += BYTE_ORDER_MARK.len();
                }
                _ => return,
            }
        }
    }

    /// Passes the rest of a line without making tokens of it.
    pub fn skip_line(&mut self) {
        loop {
            self.skip_while(|byte| !matches!(byte, b'/' | b'\r' | b'\n'));
            match self.rest() {
                [b'/', b'/' | b'*', ..] => self.skip_space(),
                [b'/', ..] => self.offset += 1,
                [] => return,
                _ => return self.end_line(),
            }
        }
    }

    /// Passes a number with whatever letters follow it; the parser judges it.
    fn skip_number(&mut self) {
        self.skip_while(|byte| byte.is_ascii_digit());
        if let [b'.', ..] = self.rest() {
            self.offset += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.rest() {
            self.offset += 2;
        }
        self.skip_while(is_word_byte);
    }

    #[inline(always)]
    pub fn next(&mut self) -> Lexeme<'a> {
        let before = self.offset;
        self.skip_while(|byte| byte == b' ');
        if let [..b' ' | b'/' | 0xEF, ..] = self.rest() {
            self.skip_space();
        }
        let (start, at) = (self.offset, self.position());
        let kind = match self.rest() {
            [] => Kind::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                self.skip_while(is_word_byte);
                Kind::Identifier
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                self.skip_number();
                Kind::Number
            }
            [b'\r' | b'\n', ..] => {
                self.end_line();
                Kind::Newline
            }
            rest => {
                let kind = punctuation(rest);
                self.offset += if kind == Kind::Stray { 1 } else { kind.text().len() };
                kind
            }
        };
        Lexeme { kind, text: &self.source[start..self.offset], spaced: start > before, at }
    }
}

#[inline(always)]
fn punctuation(bytes: &[u8]) -> Kind {
    match bytes {
        [b'(', ..] => Kind::LeftParen,
        [b')', ..] => Kind::RightParen,
        [b'[', ..] => Kind::LeftBracket,
        [b']', ..] => Kind::RightBracket,
        [b'{', ..] => Kind::LeftBrace,
        [b'}', ..] => Kind::RightBrace,
        [b'.', ..] => Kind::Dot,
        [b',', ..] => Kind::Comma,
        [b':', ..] => Kind::Colon,
        [b';', ..] => Kind::Semicolon,
        [b'?', ..] => Kind::Question,
        [b'~', ..] => Kind::Tilde,
        [b'#', b'#', ..] => Kind::Paste,
        [b'#', ..] => Kind::Hash,
        [b'+', b'+', ..] => Kind::Increment,
        [b'+', b'=', ..] => Kind::PlusAssign,
        [b'+', ..] => Kind::Plus,
        [b'-', b'-', ..] => Kind::Decrement,
        [b'-', b'=', ..] => Kind::MinusAssign,
        [b'-', ..] => Kind::Minus,
        [b'*', b'=', ..] => Kind::StarAssign,
        [b'*', ..] => Kind::Star,
        [b'/', b'=', ..] => Kind::SlashAssign,
        [b'/', ..] => Kind::Slash,
        [b'%', b'=', ..] => Kind::PercentAssign,
        [b'%', ..] => Kind::Percent,
        [b'<', b'<', b'=', ..] => Kind::ShiftLeftAssign,
        [b'<', b'<', ..] => Kind::ShiftLeft,
        [b'<', b'=', ..] => Kind::LessEqual,
        [b'<', ..] => Kind::Less,
        [b'>', b'>', b'=', ..] => Kind::ShiftRightAssign,
        [b'>', b'>', ..] => Kind::ShiftRight,
        [b'>', b'=', ..] => Kind::GreaterEqual,
        [b'>', ..] => Kind::Greater,
        [b'&', b'&', ..] => Kind::And,
        [b'&', b'=', ..] => Kind::AmpersandAssign,
        [b'&', ..] => Kind::Ampersand,
        [b'|', b'|', ..] => Kind::Or,
        [b'|', b'=', ..] => Kind::BarAssign,
        [b'|', ..] => Kind::Bar,
        [b'^', b'^', ..] => Kind::Xor,
        [b'^', b'=', ..] => Kind::CaretAssign,
        [b'^', ..] => Kind::Caret,
        [b'=', b'=', ..] => Kind::Equal,
        [b'=', ..] => Kind::Assign,
        [b'!', b'=', ..] => Kind::NotEqual,
        [b'!', ..] => Kind::Bang,
        _ => Kind::Stray,
    }
}

/// The value of a decimal, octal or hexadecimal integer without a suffix, if it is one and fits.
pub fn integer_value(text: &str) -> Option<u64> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).ok(),
        [b'0', _, ..] => u64::from_str_radix(&text[1..], 8).ok(),
        _ => text.parse().ok(),
    }
}
