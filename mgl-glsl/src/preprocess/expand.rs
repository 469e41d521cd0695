//! Macro expansion, by the rules of C++.
//!
//! A replacement is pushed back onto the input, above a marker that ends it. So a macro whose body names another takes
//! no recursion; only a call within a call's arguments does.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};

use super::{Macro, Meaning, Preprocessor};
use crate::lexer::Lexer;
use crate::log::Result;
use crate::token::{Kind, Position, Symbol, Token};

impl Preprocessor<'_, '_, '_> {
    #[inline(always)]
    fn next_unexpanded(&mut self) -> Result<Token> {
        while let Some(mut token) = self.pending.pop() {
            match token.kind {
                Kind::EndOfMacro => {
                    let meaning = self.meaning(token.symbol);
                    if let Meaning::Expanding(definition) = meaning {
                        *meaning = Meaning::Macro(definition.clone());
                    }
                    continue;
                }
                Kind::Identifier => token.painted |= matches!(self.meaning(token.symbol), Meaning::Expanding(_)),
                _ => {}
            }
            return Ok(token);
        }
        self.next_in_source()
    }

    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.next_unexpanded()?;
            if !self.may_expand(token) || !self.replace(token)? {
                return Ok(token);
            }
        }
    }

    #[inline]
    fn may_expand(&mut self, token: Token) -> bool {
        token.kind == Kind::Identifier && !token.painted && self.is_defined(token.symbol)
    }

    /// Pushes what a macro's name stands for back onto the input, and says whether it stands for anything here.
    #[inline(never)]
    fn replace(&mut self, name: Token) -> Result<bool> {
        let (symbol, at) = (name.symbol, name.at);
        let definition = match self.meaning(symbol) {
            Meaning::Macro(definition) => definition.clone(),
            meaning @ (Meaning::Line | Meaning::File) => {
                let value = if let Meaning::Line = meaning { at.line } else { at.source.into() };
                let number = self.symbol(value.to_string().into_bytes().into(), at)?;
                self.pending.push(Token::new(Kind::Number, number, at));
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let mut arguments = Vec::new();
        if let Some(count) = definition.parameters {
            let next = self.next_unexpanded()?;
            if next.kind != Kind::LeftParen {
                self.pending.push(next);
                return Ok(false);
            }
            arguments = self.arguments(name, count)?;
        }
        let replacement = self.substitute(&definition, &arguments, at)?;
        *self.meaning(symbol) = Meaning::Expanding(definition);
        self.pending.push(Token::new(Kind::EndOfMacro, symbol, at));
        self.pending.extend(replacement.into_iter().rev());
        Ok(true)
    }

    /// Expands tokens as if they were the whole source. In a `condition`, `defined` is an operator.
    pub(super) fn expand_all(&mut self, tokens: &[Token], at: Position, condition: bool) -> Result<Vec<Token>> {
        self.pending.push(Token::new(Kind::End, Symbol::default(), at));
        self.pending.extend(tokens.iter().rev());
        let mut expanded = Vec::with_capacity(tokens.len());
        loop {
            let token = self.next_expanded()?;
            expanded.push(match token.kind {
                Kind::End => return Ok(expanded),
                Kind::Identifier if condition && self.names.text(token.symbol) == "defined" => {
                    self.defined(token.at)?
                }
                _ => token,
            });
        }
    }

    /// Reads the operand of `defined`, and gives the answer as a number.
    fn defined(&mut self, at: Position) -> Result<Token> {
        let mut name = self.next_unexpanded()?;
        let parenthesized = name.kind == Kind::LeftParen;
        if parenthesized {
            name = self.next_unexpanded()?;
        }
        let well_formed =
            name.kind == Kind::Identifier && (!parenthesized || self.next_unexpanded()?.kind == Kind::RightParen);
        ensure!(self, well_formed, at, "`defined` takes one macro name");
        let answer = self.is_defined(name.symbol);
        Ok(self.number(answer.into(), at))
    }

    /// Reads a call's arguments, after its opening parenthesis.
    fn arguments(&mut self, name: Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut argument, mut depth) = (Vec::with_capacity(count), Vec::new(), 0usize);
        while arguments.len() <= count {
            let token = self.next_unexpanded()?;
            self.spend(1, name.at)?;
            match token.kind {
                Kind::End => fail!(self, name.at, "the call of macro `{}` never ends", self.names.text(name.symbol)),
                Kind::Comma if depth == 0 => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                Kind::RightParen if depth == 0 => {
                    if count > 0 || !argument.is_empty() {
                        arguments.push(argument);
                    }
                    break;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            argument.push(token);
        }
        let macro_name = self.names.text(name.symbol);
        ensure!(self, arguments.len() == count, name.at, "macro `{macro_name}` takes {count} arguments");
        Ok(arguments)
    }

    /// A macro's body with its arguments put in and its `##` operators applied.
    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Token>], at: Position) -> Result<Vec<Token>> {
        let body = &definition.body;
        self.spend(body.len() + 1, at)?;
        let mut expanded: SmallVec<[Option<Cow<[Token]>>; 4]> = smallvec![None; arguments.len()];
        let mut result = Vec::with_capacity(body.len() + arguments.iter().map(Vec::len).sum::<usize>());
        // Where the left operand of a `##` starts in the result. It is empty if that is the result's end.
        let mut operand_start = 0;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| token.kind != Kind::Paste) {
            let pasted = index > 0 && body[index - 1].kind == Kind::Paste;
            let verbatim = pasted || body.get(index + 1).is_some_and(|next| next.kind == Kind::Paste);
            let parameter = token.symbol.index();
            let mut tokens: &[Token] = match token.kind {
                Kind::Parameter if verbatim => &arguments[parameter],
                Kind::Parameter => match &mut expanded[parameter] {
                    Some(tokens) => tokens,
                    slot => slot.insert(self.expand_argument(&arguments[parameter], at)?),
                },
                _ => &[Token { at, ..*token }],
            };
            if token.kind == Kind::Parameter {
                self.spend(tokens.len(), at)?;
            }
            if !pasted {
                operand_start = result.len();
            } else if let (Some(left), [right, rest @ ..]) = (result[operand_start..].last_mut(), tokens) {
                *left = self.paste(*left, *right)?;
                tokens = rest;
            }
            result.extend_from_slice(tokens);
        }
        Ok(result)
    }

    fn expand_argument<'t>(&mut self, tokens: &'t [Token], at: Position) -> Result<Cow<'t, [Token]>> {
        match tokens.iter().any(|&token| self.may_expand(token)) {
            true => self.nested(at, |this| this.expand_all(tokens, at, false)).map(Cow::Owned),
            false => Ok(tokens.into()),
        }
    }

    fn paste(&mut self, left: Token, right: Token) -> Result<Token> {
        let text = format!("{}{}", left.text(self.names), right.text(self.names));
        self.spend(text.len(), left.at)?;
        let lexeme = Lexer::new(text.as_bytes()).next();
        let kind = lexeme.kind;
        let is_one_token = lexeme.text.len() == text.len() && kind != Kind::Stray;
        ensure!(self, is_one_token, left.at, "`##` makes `{text}`, which is not one token");
        Ok(Token::new(kind, self.symbol(text.into_bytes().into(), left.at)?, left.at))
    }
}
