//! The parser (GLSL 4.60 §9): tokens in, a syntax tree out.
//!
//! It descends recursively, within the bound on nesting, and stops at the first syntax error. It accepts the grammar of
//! the newest version and needs no symbol table: two names in a row can only start a declaration.

mod declaration;
mod expression;
mod statement;

use crate::ast::{Literal, Name, Unit};
use crate::dialect::Dialect;
use crate::keyword::{self, Keyword, Word};
use crate::log::{Reported, Result};
use crate::token::{Kind, Names, Position, Symbol, Token};

struct Parser<'a> {
    /// Ends with [`Kind::End`].
    tokens: &'a [Token],
    next: usize,
    names: &'a Names<'a>,
    dialect: &'a Dialect<'a>,
    /// What each symbol is.
    words: Vec<Word>,
    /// The value of each symbol that has been read as a number.
    literals: Vec<Option<Literal>>,
    unit: Unit,
    depth: u32,
    in_switch: bool,
}

pub fn parse(tokens: &[Token], names: &Names<'_>, dialect: &Dialect<'_>) -> Result<Unit> {
    let words = names.texts().map(|text| keyword::classify(text, dialect)).collect();
    let unit = Unit { expressions: Vec::with_capacity(tokens.len() * 2 / 3), ..Unit::default() };
    let literals = vec![None; names.texts().len()];
    let mut parser = Parser { tokens, next: 0, names, dialect, words, literals, unit, depth: 0, in_switch: false };
    while parser.peek().kind != Kind::End {
        let at = parser.peek().at;
        if parser.eat(Kind::Semicolon) {
            dialect.advise(gate!(460, 100), at, "a stray `;` outside functions");
        } else {
            let declaration = parser.declaration()?;
            parser.unit.declarations.push(declaration);
        }
    }
    Ok(parser.unit)
}

impl Parser<'_> {
    fn ahead(&self, distance: usize) -> &Token {
        self.tokens.get(self.next + distance).unwrap_or_else(|| &self.tokens[self.tokens.len() - 1])
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn advance(&mut self) -> Token {
        let token = *self.peek();
        self.next += 1;
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        // Adding the comparison's result is miscompiled by rustc 1.95 once this is inlined (rust-lang/rust#158206).
        if self.peek().kind != kind {
            return false;
        }
        self.next += 1;
        true
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Reported {
        let found = self.peek().describe(self.names);
        self.dialect.reporter.error(self.peek().at, format_args!("syntax error: expected {wanted}, found {found}"))
    }

    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(&format!("`{}`", kind.text()))) }
    }

    fn word(&self, distance: usize) -> Option<Word> {
        let token = self.ahead(distance);
        (token.kind == Kind::Identifier).then(|| self.words[token.symbol.index()])
    }

    fn is_text(&self, distance: usize, text: &str) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Identifier && self.names.text(token.symbol) == text
    }

    /// The keyword that the next token is, here.
    fn keyword(&self) -> Option<Keyword> {
        use keyword::Qualifier::{Buffer, Layout, Subroutine};
        let keyword = match self.word(0)? {
            Word::Keyword(keyword) => return Some(keyword),
            Word::Contextual(keyword) => keyword,
            Word::Name | Word::Reserved => return None,
        };
        let following = self.ahead(1).kind;
        let fits = match keyword {
            Keyword::Switch | Keyword::Default => true,
            Keyword::Case => self.in_switch || self.dialect.is_at_least(130, 300),
            Keyword::Qualifier(Layout | Subroutine) if following == Kind::LeftParen => {
                self.ahead(self.after_group(1, Kind::LeftParen, Kind::RightParen)).kind == Kind::Identifier
            }
            Keyword::Qualifier(Buffer) if following == Kind::Semicolon => true,
            _ => following == Kind::Identifier,
        };
        fits.then_some(keyword)
    }

    /// Passes the keyword that comes next.
    fn take_keyword(&mut self) -> Position {
        let token = self.advance();
        let text = self.names.text(token.symbol);
        if let Word::Contextual(_) = self.words[token.symbol.index()]
            && let Some((_, gate)) = keyword::keyword(text)
        {
            self.dialect.require(gate, token.at, format_args!("`{text}`"));
        }
        token.at
    }

    /// The distance to the token after the brackets that open at `distance`.
    fn after_group(&self, mut distance: usize, open: Kind, close: Kind) -> usize {
        let mut depth = 0usize;
        loop {
            let kind = self.ahead(distance).kind;
            distance += 1;
            depth = depth + usize::from(kind == open) - usize::from(kind == close);
            if depth == 0 || kind == Kind::End {
                return distance;
            }
        }
    }

    #[inline]
    fn name(&mut self) -> Result<Name> {
        let Token { symbol, at, .. } = *self.peek();
        if self.word(0) != Some(Word::Name) {
            self.check_unusual_name(symbol, at)?;
        }
        self.next += 1;
        Ok(Name { symbol, at })
    }

    #[cold]
    fn check_unusual_name(&mut self, symbol: Symbol, at: Position) -> Result<()> {
        match self.word(0) {
            // The two words of `unsigned int` go on as one name.
            Some(Word::Reserved) if self.is_text(0, "unsigned") && self.is_text(1, "int") => self.next += 1,
            None | Some(Word::Keyword(_)) => return Err(self.unexpected("a name")),
            Some(word) => {
                let text = self.names.text(symbol);
                if word == Word::Reserved || keyword::keyword(text).is_some_and(|(_, gate)| self.dialect.has(gate)) {
                    tolerate!(self, at, "`{text}` is a reserved word in {}", self.dialect.name());
                }
            }
        }
        Ok(())
    }

    /// Goes one level down. An error ends the parse, so only success needs to come up again.
    #[inline]
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        self.dialect.check_depth(self.depth, self.peek().at)
    }
}
