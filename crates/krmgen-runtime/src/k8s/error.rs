//! What can go wrong with a request to the API server, and what to do about it.

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("no cluster found ({0}); pass --kubeconfig, or set KUBECONFIG")]
    Config(String),
    #[error("cannot {action}: {}", describe(cause))]
    Request { action: String, cause: Box<kube::Error> },
    #[error("cannot {action}: the API server did not answer in time")]
    Timeout { action: String },
    #[error("cannot {action}: this manager is no longer the leader")]
    Deposed { action: String },
}

/// The API server's own words, or the root of a transport error, and what to do if a person has to act.
fn describe(error: &kube::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    let cause = match error {
        kube::Error::Api(status) => status.message.trim().to_owned(),
        _ => causes.last().map(ToString::to_string).unwrap_or_default(),
    };
    let remedy = match error {
        kube::Error::Api(status) if status.code == 403 && is_about_an_output(&cause) => {
            "grant that with a role; for outputs, that is the chart's `rbac.outputs` or `krmgen rbac --outputs`"
        }
        // Quotas and admission answer 403 too, but name no user.
        kube::Error::Api(status) if status.code == 403 && cause.contains("User \"") => {
            "grant that with a role; `krmgen rbac --service-account NAMESPACE:NAME` prints the manager's"
        }
        kube::Error::Api(status) if status.code == 401 => "renew the credentials in the kubeconfig",
        kube::Error::Service(_) | kube::Error::HyperError(_) => {
            "check that the cluster is up, and that --kubeconfig and --context name the right one"
        }
        _ => return cause,
    };
    format!("{cause}; {remedy}")
}

fn is_about_an_output(denial: &str) -> bool {
    ["resource \"secrets\"", "resource \"configmaps\""].iter().any(|resource| denial.contains(resource))
}

impl ClusterError {
    pub fn code(&self) -> Option<u16> {
        let Self::Request { cause, .. } = self else { return None };
        if let kube::Error::Api(status) = cause.as_ref() { Some(status.code) } else { None }
    }

    pub fn is_denied(&self) -> bool {
        matches!(self.code(), Some(401 | 403))
    }

    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// Whether a write is refused for what it holds: it is too large, or does not fit the schema.
    pub fn is_too_much(&self) -> bool {
        // The API server passes on etcd's refusals of a large object as its own failure.
        let is_etcds = |text: String| text.contains("request is too large") || text.contains("larger than max");
        matches!(self.code(), Some(413 | 422)) || (self.code() == Some(500) && is_etcds(self.to_string()))
    }

    /// Whether the object is no longer the one that the write was meant for.
    pub fn is_outdated(&self) -> bool {
        matches!(self.code(), Some(404 | 409))
    }
}
