//! The preprocessor (GLSL 4.60 §3.3): source in, the language's tokens out.
//!
//! It runs to the end before the parser starts, and leaves the shader's version and extensions in the [`Dialect`].
//! So an `#extension` holds for the whole shader wherever it stands. The first error stops it.

mod condition;
mod directive;
mod expand;
mod version;

use std::borrow::Cow;
use std::rc::Rc;

use crate::bounds;
use crate::dialect::Dialect;
use crate::lexer::{Lexeme, Lexer};
use crate::log::Result;
use crate::token::{Kind, Names, Position, Symbol, Token};

struct Macro {
    /// The number of parameters, if it is called like a function.
    parameters: Option<usize>,
    body: Vec<Token>,
}

/// What a symbol means to the preprocessor.
#[derive(Clone, Default)]
enum Meaning {
    /// Not looked at yet. Predefined macros are found on first use, so that a shader pays only for those it names.
    #[default]
    Unknown,
    None,
    Macro(Rc<Macro>),
    /// A macro while its replacement is being read.
    Expanding(Rc<Macro>),
    Line,
    File,
}

/// An open `#if`.
struct Conditional {
    at: Position,
    /// The present group is compiled.
    active: bool,
    /// No later group can be.
    settled: bool,
    seen_else: bool,
}

struct Preprocessor<'p, 's, 'o> {
    lexer: Lexer<'s>,
    names: &'p mut Names<'s>,
    dialect: &'p mut Dialect<'o>,
    meanings: Vec<Meaning>,
    /// Tokens to read before the lexer's next, last first.
    pending: Vec<Token>,
    conditionals: Vec<Conditional>,
    at_line_start: bool,
    seen_directive: bool,
    seen_version: bool,
    seen_code: bool,
    open_braces: i32,
    /// The tokens given out so far. A long name counts as several, since later steps copy and hash it.
    weight: usize,
    macro_tokens: usize,
    depth: u32,
}

/// The tokens of a source whose continued lines are joined. The last is [`Kind::End`].
pub fn preprocess<'s>(source: &'s [u8], names: &mut Names<'s>, dialect: &mut Dialect<'_>) -> Result<Vec<Token>> {
    let mut preprocessor = Preprocessor {
        lexer: Lexer::new(source),
        names,
        dialect,
        meanings: Vec::new(),
        pending: Vec::new(),
        conditionals: Vec::new(),
        at_line_start: true,
        seen_directive: false,
        seen_version: false,
        seen_code: false,
        open_braces: 0,
        weight: 0,
        macro_tokens: 0,
        depth: 0,
    };
    let mut tokens = Vec::with_capacity((source.len() / 3).min(bounds::TOKENS));
    loop {
        let token = preprocessor.next_expanded()?;
        tokens.push(token);
        if token.kind == Kind::End {
            return preprocessor.finish().map(|()| tokens);
        }
        preprocessor.note_output(token)?;
    }
}

impl<'s> Preprocessor<'_, 's, '_> {
    #[inline]
    fn note_output(&mut self, token: Token) -> Result<()> {
        self.seen_code = true;
        self.weight += 1;
        match token.kind {
            Kind::Identifier | Kind::Number => self.weight += self.names.text(token.symbol).len() / 64,
            Kind::LeftBrace => self.open_braces += 1,
            Kind::RightBrace => self.open_braces -= 1,
            _ => {}
        }
        let limit = bounds::TOKENS;
        ensure!(self, self.weight <= limit, token.at, "the shader exceeds the limit of {limit} tokens");
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        if let Some(at) = self.lexer.open_comment {
            fail!(self, at, "this comment never ends");
        }
        if let Some(conditional) = self.conditionals.last() {
            fail!(self, conditional.at, "this #if has no #endif");
        }
        Ok(())
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    #[inline]
    fn check_length(&self, text: &[u8], at: Position) -> Result<()> {
        let limit = if self.dialect.es && self.dialect.version >= 300 { 1024 } else { bounds::TOKEN_BYTES };
        ensure!(self, text.len() <= limit, at, "a name or number exceeds the limit of {limit} characters");
        Ok(())
    }

    #[inline(always)]
    fn symbol(&mut self, text: Cow<'s, [u8]>, at: Position) -> Result<Symbol> {
        self.check_length(&text, at)?;
        let (symbol, limit) = (self.names.intern(text), bounds::SYMBOLS);
        ensure!(
            self,
            symbol.index() < limit,
            at,
            "the shader exceeds the limit of {limit} different names and numbers"
        );
        Ok(symbol)
    }

    #[inline(always)]
    fn intern(&mut self, lexeme: Lexeme<'s>) -> Result<Token> {
        let Lexeme { kind, text, spaced, at } = lexeme;
        let symbol = match kind {
            Kind::Identifier | Kind::Number => self.symbol(text.into(), at)?,
            Kind::Stray => Symbol(text[0].into()),
            _ => Symbol::default(),
        };
        Ok(Token { kind, spaced, painted: false, symbol, at })
    }

    /// The source's next token that is neither in a directive nor skipped by one.
    #[inline(always)]
    fn next_in_source(&mut self) -> Result<Token> {
        loop {
            let lexeme = self.lexer.next();
            let at_line_start = std::mem::replace(&mut self.at_line_start, lexeme.kind == Kind::Newline);
            match lexeme.kind {
                Kind::Newline => {}
                Kind::Hash if at_line_start => {
                    self.directive(lexeme.at)?;
                    self.at_line_start = true;
                    self.seen_directive = true;
                }
                kind if kind == Kind::End || self.is_active() => return self.intern(lexeme),
                _ => {
                    self.lexer.skip_line();
                    self.at_line_start = true;
                }
            }
        }
    }

    /// The rest of a directive's tokens.
    fn rest_of_line(&mut self) -> Result<Vec<Token>> {
        let mut tokens = Vec::with_capacity(16);
        loop {
            let lexeme = self.lexer.next();
            if matches!(lexeme.kind, Kind::Newline | Kind::End) {
                return Ok(tokens);
            }
            self.spend(1, lexeme.at)?;
            tokens.push(self.intern(lexeme)?);
        }
    }

    /// Counts tokens against the bound on the work that macros may cause.
    #[inline]
    fn spend(&mut self, tokens: usize, at: Position) -> Result<()> {
        self.macro_tokens += tokens;
        let limit = bounds::MACRO_TOKENS;
        ensure!(self, self.macro_tokens <= limit, at, "macro expansion exceeds the limit of {limit} tokens");
        Ok(())
    }

    /// Runs a step that may come back to its caller, within the bound on nesting.
    fn nested<T>(&mut self, at: Position, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.dialect.check_depth(self.depth, at)?;
        let result = step(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn meaning(&mut self, symbol: Symbol) -> &mut Meaning {
        if let None | Some(Meaning::Unknown) = self.meanings.get(symbol.index()) {
            self.look_up(symbol);
        }
        &mut self.meanings[symbol.index()]
    }

    #[cold]
    fn look_up(&mut self, symbol: Symbol) {
        if symbol.index() >= self.meanings.len() {
            self.meanings.resize(symbol.index() + 64, Meaning::Unknown);
        }
        self.meanings[symbol.index()] = self.predefined(symbol);
    }

    #[inline]
    fn is_defined(&mut self, symbol: Symbol) -> bool {
        !matches!(self.meaning(symbol), Meaning::None)
    }

    fn number(&mut self, value: u32, at: Position) -> Token {
        Token::new(Kind::Number, self.names.intern(value.to_string().into_bytes().into()), at)
    }
}
