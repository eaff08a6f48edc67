//! Why a document cannot be imported.

use std::fmt;

/// A method, a parameter or a field that a proto cannot express.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    /// Such as `books.insert` or `Book.pages`.
    pub name: String,
    /// What it is or does, such as `is an array of arrays`.
    pub what: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.name, self.what)
    }
}

/// Why a document cannot be imported. [`Error::remedy`] says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not UTF-8 or UTF-16 text")]
    Encoding,
    #[error("it is not a Discovery document: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("its `rootUrl`, `{0}`, is not a URL with a host")]
    RootUrl(String),
    #[error("the API wraps each body in a `data` member, which a proto cannot express")]
    DataWrapper,
    #[error("`{0}` is not a name for a proto package")]
    Package(String),
    #[error("it has no resource or method `{name}`")]
    Unknown { name: String, closest: Option<String> },
    #[error("there is no method to import")]
    NoMethods,
    #[error("a proto cannot express these:{}", .0.iter().flat_map(|one| ["\n    ".to_owned(), one.to_string()]).collect::<String>())]
    Unsupported(Vec<Refusal>),
    #[error("the proto of the last import cannot be read for its field numbers: {0}")]
    Previous(String),
    #[error("the proto that it gives does not compile: {0}")]
    Invalid(String),
}

impl Error {
    /// What would let the import go on.
    pub fn remedy(&self) -> String {
        match self {
            Self::Encoding => "save it as UTF-8",
            Self::Syntax(_) | Self::RootUrl(_) | Self::NoMethods => {
                "give the JSON that describes one version of one API, as its owner publishes it"
            }
            Self::DataWrapper => "use a version of the API without the `dataWrapper` feature",
            Self::Package(_) => "give --package a name like example.library.v1",
            Self::Unknown { closest: Some(closest), .. } => return format!("did you mean `{closest}`?"),
            Self::Unknown { .. } => {
                "give --only a path of names in the document's `resources`, as in shelves.books.get"
            }
            Self::Unsupported(_) => "choose other methods with --only, or pass --skip-unsupported to leave these out",
            Self::Previous(_) => "restore that file, or remove it to number the fields afresh",
            Self::Invalid(_) => "try another --package, or leave out the methods that reach the fault with --only",
        }
        .to_owned()
    }
}
