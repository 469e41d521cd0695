//! Statements.

use super::Parser;
use crate::ast::{Condition, ExprId, Loop, Statement, StatementKind};
use crate::keyword::Keyword;
use crate::log::Result;
use crate::token::Kind;

impl Parser<'_> {
    /// `{ statements }`
    pub(super) fn compound(&mut self) -> Result<Vec<Statement>> {
        self.expect(Kind::LeftBrace)?;
        let mut statements = Vec::new();
        while !self.eat(Kind::RightBrace) {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        self.descend()?;
        let at = self.peek().at;
        let kind = match self.keyword() {
            Some(Keyword::If) => self.if_chain(),
            Some(Keyword::Switch) => self.switch(),
            Some(keyword @ (Keyword::For | Keyword::While | Keyword::Do)) => self.repetition(keyword),
            _ if self.peek().kind == Kind::LeftBrace => self.compound().map(StatementKind::Compound),
            keyword => self.simple_statement(keyword),
        }?;
        self.depth -= 1;
        Ok(Statement { kind, at })
    }

    fn simple_statement(&mut self, keyword: Option<Keyword>) -> Result<StatementKind> {
        if self.starts_declaration() {
            return Ok(StatementKind::Declaration(Box::new(self.declaration()?)));
        }
        if keyword.is_some_and(|keyword| !matches!(keyword, Keyword::True | Keyword::False | Keyword::Else)) {
            self.take_keyword();
        }
        let (kind, end) = match keyword {
            Some(Keyword::Case) => (StatementKind::Label(Some(self.expression()?)), Kind::Colon),
            Some(Keyword::Default) => (StatementKind::Label(None), Kind::Colon),
            Some(Keyword::Break) => (StatementKind::Break, Kind::Semicolon),
            Some(Keyword::Continue) => (StatementKind::Continue, Kind::Semicolon),
            Some(Keyword::Discard) => (StatementKind::Discard, Kind::Semicolon),
            Some(Keyword::Return) => (StatementKind::Return(self.expression_before(Kind::Semicolon)?), Kind::Semicolon),
            _ => {
                let expression = self.expression_before(Kind::Semicolon)?;
                (expression.map_or(StatementKind::Empty, StatementKind::Expression), Kind::Semicolon)
            }
        };
        self.expect(end)?;
        Ok(kind)
    }

    fn starts_declaration(&self) -> bool {
        if let Some(keyword) = self.keyword() {
            return matches!(keyword, Keyword::Qualifier(_) | Keyword::Struct | Keyword::Precision);
        }
        let mut distance = 1;
        while self.ahead(distance).kind == Kind::LeftBracket {
            distance = self.after_group(distance, Kind::LeftBracket, Kind::RightBracket);
        }
        self.peek().kind == Kind::Identifier && self.ahead(distance).kind == Kind::Identifier
    }

    fn expression_before(&mut self, end: Kind) -> Result<Option<ExprId>> {
        if self.peek().kind == end { Ok(None) } else { self.expression().map(Some) }
    }

    /// A keyword, then `(expression)`.
    fn heading(&mut self) -> Result<ExprId> {
        self.take_keyword();
        self.expect(Kind::LeftParen)?;
        let expression = self.expression()?;
        self.expect(Kind::RightParen)?;
        Ok(expression)
    }

    fn if_chain(&mut self) -> Result<StatementKind> {
        let mut arms = Vec::with_capacity(1);
        loop {
            arms.push((self.heading()?, self.statement()?));
            if self.keyword() != Some(Keyword::Else) {
                return Ok(StatementKind::If(arms, None));
            }
            self.next += 1;
            if self.keyword() != Some(Keyword::If) {
                return Ok(StatementKind::If(arms, Some(Box::new(self.statement()?))));
            }
        }
    }

    fn switch(&mut self) -> Result<StatementKind> {
        let was_in_switch = std::mem::replace(&mut self.in_switch, true);
        let switch = StatementKind::Switch(self.heading()?, self.compound()?);
        self.in_switch = was_in_switch;
        Ok(switch)
    }

    fn condition(&mut self) -> Result<Condition> {
        if self.starts_declaration() {
            return Ok(Condition::Declared(Box::new(self.initialized_variable()?)));
        }
        self.expression().map(Condition::Expression)
    }

    fn repetition(&mut self, keyword: Keyword) -> Result<StatementKind> {
        self.next += 1;
        let body = Statement { kind: StatementKind::Empty, at: self.peek().at };
        let tests_last = keyword == Keyword::Do;
        let mut repetition = Box::new(Loop { start: None, condition: None, step: None, body, tests_last });
        if !tests_last {
            self.loop_heading(keyword, &mut repetition)?;
        }
        repetition.body = self.statement()?;
        if tests_last {
            if self.keyword() != Some(Keyword::While) {
                return Err(self.unexpected("`while`"));
            }
            repetition.condition = Some(Condition::Expression(self.heading()?));
            self.expect(Kind::Semicolon)?;
        }
        Ok(StatementKind::Loop(repetition))
    }

    fn loop_heading(&mut self, keyword: Keyword, repetition: &mut Loop) -> Result<()> {
        self.expect(Kind::LeftParen)?;
        if keyword == Keyword::While {
            repetition.condition = Some(self.condition()?);
        } else {
            let at = self.peek().at;
            repetition.start = Some(Statement { kind: self.simple_statement(None)?, at });
            if self.peek().kind != Kind::Semicolon {
                repetition.condition = Some(self.condition()?);
            }
            self.expect(Kind::Semicolon)?;
            repetition.step = self.expression_before(Kind::RightParen)?;
        }
        self.expect(Kind::RightParen)
    }
}
