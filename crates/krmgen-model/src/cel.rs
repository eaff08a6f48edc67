//! The syntax of CEL, as Kubernetes has it. Types and costs are the API server's to check.
//!
//! The crates for CEL bring an interpreter and a parser generator's runtime, and only the grammar is needed here.

use std::sync::LazyLock;

use regex::Regex;

const DEEPEST: usize = 64;
const RESERVED: &str = "as break const continue else false for function if import in let loop namespace null package return true var void while";
const BINARY: [&str; 14] = ["||", "&&", "==", "!=", "<=", ">=", "<", ">", "in", "+", "-", "*", "/", "%"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let escape = r#"\\(?:[abfnrtv\\?'"`]|[0-3][0-7]{2}|[xX][[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})"#;
    let kinds = [
        r"\s+|//.*",
        r#"[bB]?[rR](?:"""(?s:.*?)"""|'''(?s:.*?)'''|"[^"\n]*"|'[^'\n]*')"#,
        &format!(r#"[bB]?(?:"""(?:{escape}|[^\\])*?"""|'''(?:{escape}|[^\\])*?''')"#),
        &format!(r#"[bB]?(?:"(?:{escape}|[^"\\\n])*"|'(?:{escape}|[^'\\\n])*')"#),
        r"0x[[:xdigit:]]+[uU]?|[0-9]+[uU]|(?:[0-9]*\.)?[0-9]+(?:[eE][+-]?[0-9]+)?",
        r"[A-Za-z_][A-Za-z0-9_]*",
        r"\|\||&&|[=!<>]=|[-+*/%<>!?:.,()\[\]{}]",
    ];
    Regex::new(&format!("^(?:{})", kinds.join("|"))).expect("the pattern is a constant")
});

/// What an expression reads.
#[derive(Debug, Default, PartialEq)]
pub struct Reads {
    /// Each chain of fields from `self` or `oldSelf`, as it is spelt in CEL.
    pub paths: Vec<Vec<String>>,
    pub old_self: bool,
}

/// A field of a CRD, as CEL spells it.
pub fn escape(name: &str) -> String {
    if is_reserved(name) {
        format!("__{name}__")
    } else {
        name.replace("__", "__underscores__").replace('-', "__dash__")
    }
}

fn is_reserved(word: &str) -> bool {
    RESERVED.split(' ').any(|reserved| reserved == word)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !token.ends_with(['"', '\''])
}

/// The error says what is wrong.
pub fn parse(expression: &str) -> Result<Reads, String> {
    let (mut tokens, mut rest) = (Vec::new(), expression);
    while let Some(first) = rest.chars().next() {
        let token = TOKEN.find(rest).map(|found| found.as_str()).ok_or_else(|| match first {
            '"' | '\'' => "a string is not closed, or has a bad escape".to_owned(),
            _ => format!("`{first}` is not an operator"),
        })?;
        tokens.extend(Some(token).filter(|token| !token.trim().is_empty() && !token.starts_with("//")));
        rest = &rest[token.len()..];
    }
    let mut parser = Parser { tokens: &tokens, depth: 0, reads: Reads::default() };
    parser.expression()?;
    if parser.tokens.is_empty() { Ok(parser.reads) } else { Err(parser.wanted("an operator")) }
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    depth: usize,
    reads: Reads,
}

impl<'a> Parser<'a> {
    fn wanted(&self, what: &str) -> String {
        let found = self.tokens.first().map_or("at the end".to_owned(), |token| format!("before `{token}`"));
        format!("expected {what} {found}")
    }

    fn take_if(&mut self, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (first, rest) = self.tokens.split_first().filter(|(first, _)| fits(first))?;
        self.tokens = rest;
        Some(first)
    }

    fn take(&mut self, token: &str) -> bool {
        self.take_if(|first| first == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.wanted(&format!("`{token}`"))) }
    }

    /// Precedence has no bearing on whether it parses.
    fn expression(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err("it is nested too deeply".to_owned());
        }
        self.operand()?;
        while self.take_if(|token| BINARY.contains(&token)).is_some() {
            self.operand()?;
        }
        if self.take("?") {
            self.expression()?;
            self.expect(":")?;
            self.expression()?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), String> {
        while self.take("!") || self.take("-") {}
        let is_root = matches!(self.tokens.first(), Some(&("self" | "oldSelf")));
        self.reads.old_self |= self.tokens.first() == Some(&"oldSelf");
        self.primary()?;
        let (mut path, mut is_chain) = (Vec::new(), is_root);
        loop {
            if self.take(".") {
                self.take("?");
                let name = self.take_if(is_word).ok_or_else(|| self.wanted("a field's name"))?;
                if self.take("(") {
                    is_chain = false;
                    self.elements(")")?;
                }
                path.extend(is_chain.then(|| name.to_owned()));
            } else if self.take("[") {
                is_chain = false;
                self.take("?");
                self.expression()?;
                self.expect("]")?;
            } else {
                self.reads.paths.extend((!path.is_empty()).then_some(path));
                return Ok(());
            }
        }
    }

    fn primary(&mut self) -> Result<(), String> {
        let is_literal = |token: &str| {
            matches!(token, "true" | "false" | "null")
                || !is_word(token) && token.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '"' || c == '\'')
        };
        if self.take("(") {
            self.expression()?;
            self.expect(")")
        } else if self.take("[") {
            self.elements("]")
        } else if self.take("{") {
            self.elements("}")
        } else if self.take_if(|token| is_word(token) && !is_reserved(token)).is_some() {
            if self.take("(") { self.elements(")") } else { Ok(()) }
        } else {
            self.take_if(is_literal).map(drop).ok_or_else(|| self.wanted("a value"))
        }
    }

    /// The rest of a call, a list or a map.
    fn elements(&mut self, close: &str) -> Result<(), String> {
        while !self.take(close) {
            if close != ")" {
                self.take("?");
            }
            self.expression()?;
            if close == "}" {
                self.expect(":")?;
                self.expression()?;
            }
            if !self.take(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valid_expressions_parse() {
        for expression in [
            "self.all(x, x in ['a', \"b\\n\", r'\\d', b'\\xff',] && !(-x >= .5e3)) // why",
            "has(self.a) ? self.?a.orValue(0x1Fu) % 2 == 0 : {'k': 1, ?'l': self[?0]}['k'] != null",
            "'''it's\nlong'''.size() > 1.0",
        ] {
            assert!(parse(expression).is_ok(), "{expression}: {:?}", parse(expression));
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (expression, cause) in [
            ("", "expected a value at the end"),
            ("self.a = 1", "`=` is not an operator"),
            ("self.a and self.b", "expected an operator before `and`"),
            ("size(self", "expected `)` at the end"),
            ("self ? 1", "expected `:` at the end"),
            ("self. > 1", "expected a field's name before `>`"),
            ("self.matches('\\d')", "a string is not closed, or has a bad escape"),
            (&"(".repeat(10_000), "it is nested too deeply"),
        ] {
            assert_eq!(parse(expression), Err(cause.to_owned()));
        }
    }

    #[test]
    fn the_fields_that_it_reads_are_listed() {
        let reads = parse("self.a.b.size() > oldSelf.c[0].d && self.all(x, x.e)").unwrap();
        assert_eq!(
            (reads.paths.iter().map(|path| path.join(".")).collect(), reads.old_self),
            (vec!["a.b".to_owned(), "c".to_owned()], true)
        );
    }
}
