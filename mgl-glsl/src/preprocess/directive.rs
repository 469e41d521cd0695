//! The directives that define macros, choose groups of lines and number them.

use std::rc::Rc;

use mgl_ir::Stage;
use rustc_hash::FxHashMap;

use super::condition::Operands;
use super::{Conditional, Macro, Meaning, Preprocessor};
use crate::bounds;
use crate::log::Result;
use crate::token::{Kind, Position, Symbol, Token};

impl Preprocessor<'_, '_, '_> {
    /// Reads a directive, from after its `#` to the end of its line.
    #[inline(never)]
    pub(super) fn directive(&mut self, at: Position) -> Result<()> {
        let name = self.lexer.next();
        match name.text {
            _ if matches!(name.kind, Kind::Newline | Kind::End) => Ok(()),
            b"if" | b"ifdef" | b"ifndef" => self.open_conditional(name.text, at),
            b"elif" | b"else" | b"endif" => self.continue_conditional(name.text, at),
            _ if !self.is_active() => {
                self.lexer.skip_line();
                Ok(())
            }
            b"define" => self.define(at),
            b"undef" => self.undefine(at),
            b"version" => self.version(at),
            b"extension" => self.extension(at),
            b"line" => self.line(at),
            b"pragma" => self.pragma(at),
            b"error" => {
                let line = self.rest_of_line()?;
                fail!(self, at, "#error {}", self.spell(&line))
            }
            other => {
                self.check_length(other, at)?;
                fail!(self, at, "unknown directive `#{}`", other.escape_ascii())
            }
        }
    }

    /// The text of a line's first tokens.
    fn spell(&self, tokens: &[Token]) -> String {
        let spelled = |token: &Token| format!("{}{}", if token.spaced { " " } else { "" }, token.text(self.names));
        tokens.iter().take(100).map(spelled).collect::<String>().trim_start().to_owned()
    }

    pub(super) fn expect_no_more(&self, tokens: &[Token]) {
        if let [extra, ..] = tokens {
            tolerate!(self, extra.at, "unexpected {} at the end of a directive", extra.describe(self.names));
        }
    }

    /// Splits a macro's name from the rest of a directive.
    fn macro_name<'t>(&self, line: &'t [Token], at: Position) -> Result<(Token, &'t [Token])> {
        match line {
            [name @ Token { kind: Kind::Identifier, .. }, rest @ ..] => Ok((*name, rest)),
            _ => fail!(self, at, "this directive needs a macro name"),
        }
    }

    fn open_conditional(&mut self, directive: &[u8], at: Position) -> Result<()> {
        let reachable = self.is_active();
        let active = if !reachable {
            self.lexer.skip_line();
            false
        } else if directive == b"if" {
            self.condition(at)?
        } else {
            let line = self.rest_of_line()?;
            let (name, rest) = self.macro_name(&line, at)?;
            self.expect_no_more(rest);
            self.is_defined(name.symbol) == (directive == b"ifdef")
        };
        self.conditionals.push(Conditional { at, active, settled: active || !reachable, seen_else: false });
        Ok(())
    }

    fn continue_conditional(&mut self, directive: &[u8], at: Position) -> Result<()> {
        let name = directive.escape_ascii();
        let Some(open) = self.conditionals.pop() else { fail!(self, at, "#{name} without #if") };
        ensure!(self, !open.seen_else || directive == b"endif", at, "#{name} after #else");
        let mut active = !open.settled;
        if directive == b"elif" && active {
            active = self.condition(at)?;
        } else if directive != b"elif" && self.is_active() {
            let line = self.rest_of_line()?;
            self.expect_no_more(&line);
        } else {
            self.lexer.skip_line();
        }
        if directive != b"endif" {
            let (settled, seen_else) = (open.settled || active, directive == b"else");
            self.conditionals.push(Conditional { at: open.at, active, settled, seen_else });
        }
        Ok(())
    }

    fn check_macro_name(&self, name: Token) -> Result<()> {
        let text = self.names.text(name.symbol);
        let predefined = matches!(text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__");
        ensure!(self, !predefined, name.at, "`{text}` cannot be defined or undefined");
        if text.starts_with("GL_") {
            tolerate!(self, name.at, "macro names that start with `GL_` are reserved: `{text}`");
        }
        Ok(())
    }

    /// Splits a macro's parameters from its body. `tokens` starts after the opening parenthesis.
    fn parameters<'t>(&self, mut tokens: &'t [Token], at: Position) -> Result<(Vec<Symbol>, &'t [Token])> {
        let mut parameters = Vec::new();
        if let [Token { kind: Kind::RightParen, .. }, body @ ..] = tokens {
            return Ok((parameters, body));
        }
        while let [name @ Token { kind: Kind::Identifier, .. }, separator, rest @ ..] = tokens {
            let (text, limit) = (self.names.text(name.symbol), bounds::PARAMETERS);
            ensure!(self, !parameters.contains(&name.symbol), name.at, "macro parameter `{text}` is named twice");
            ensure!(self, parameters.len() < limit, name.at, "the macro exceeds the limit of {limit} parameters");
            parameters.push(name.symbol);
            match separator.kind {
                Kind::RightParen => return Ok((parameters, rest)),
                Kind::Comma => tokens = rest,
                _ => break,
            }
        }
        fail!(self, at, "a macro's parameters are names between commas")
    }

    fn define(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        let (name, rest) = self.macro_name(&line, at)?;
        self.check_macro_name(name)?;
        let (parameters, body) = match rest {
            [Token { kind: Kind::LeftParen, spaced: false, .. }, rest @ ..] => {
                self.parameters(rest, at).map(|(parameters, body)| (Some(parameters), body))?
            }
            body => (None, body),
        };
        let pastes_nothing = [body.first(), body.last()].into_iter().flatten().any(|end| end.kind == Kind::Paste);
        ensure!(self, !pastes_nothing, at, "`##` cannot start or end a macro");
        if parameters.is_some() && body.iter().any(|token| token.kind == Kind::Hash) {
            tolerate!(self, at, "GLSL has no strings, and so no operator `#`");
        }
        let mut body = body.to_vec();
        let numbers: FxHashMap<_, _> = parameters.iter().flatten().copied().zip(0..).collect();
        for token in body.iter_mut().filter(|token| token.kind == Kind::Identifier) {
            if let Some(&number) = numbers.get(&token.symbol) {
                (token.kind, token.symbol) = (Kind::Parameter, Symbol(number));
            }
        }
        let definition = Rc::new(Macro { parameters: parameters.map(|names| names.len()), body });
        let earlier = std::mem::replace(self.meaning(name.symbol), Meaning::Macro(definition.clone()));
        if matches!(earlier, Meaning::Macro(earlier) if !earlier.is_same_as(&definition)) {
            tolerate!(self, name.at, "macro `{}` is defined again, differently", self.names.text(name.symbol));
        }
        Ok(())
    }

    fn undefine(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        let (name, rest) = self.macro_name(&line, at)?;
        self.check_macro_name(name)?;
        self.expect_no_more(rest);
        *self.meaning(name.symbol) = Meaning::None;
        Ok(())
    }

    fn line(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        let tokens = self.expand_all(&line, at, false)?;
        let mut operands = Operands { tokens: &tokens, directive: at };
        let number = self.evaluate(&mut operands, 1, true)? as u32;
        // Early versions number the directive's own line, and later ones the next.
        self.lexer.line = number.wrapping_add((!self.dialect.is_at_least(330, 100)).into());
        if operands.tokens.first().is_some_and(|token| token.kind != Kind::Stray) {
            self.lexer.source_number = self.evaluate(&mut operands, 1, true)?.try_into().unwrap_or(u16::MAX);
        }
        self.expect_no_more(operands.tokens);
        Ok(())
    }

    fn pragma(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        let is_global = line.first().is_some_and(|name| matches!(&*name.text(self.names), "debug" | "optimize"));
        if is_global && self.open_braces > 0 {
            tolerate!(self, at, "this pragma can only stand outside functions");
        }
        if line.iter().map(|token| token.text(self.names)).eq(["STDGL", "invariant", "(", "all", ")"]) {
            if self.dialect.es && self.dialect.version >= 300 && self.dialect.stage == Stage::Fragment {
                tolerate!(self, at, "`invariant(all)` cannot be used in a fragment shader");
            }
            self.dialect.all_invariant = true;
        }
        Ok(())
    }
}

impl Macro {
    fn is_same_as(&self, other: &Self) -> bool {
        let essence = |token: &Token| (token.kind, token.symbol);
        self.parameters == other.parameters && self.body.iter().map(essence).eq(other.body.iter().map(essence))
    }
}
