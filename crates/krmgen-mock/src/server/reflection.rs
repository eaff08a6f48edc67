//! gRPC server reflection, v1 and v1alpha.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use hyper::body::Incoming;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use prost::Message;
use prost_reflect::DescriptorPool;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tonic_reflection::server::{Builder, Error};

use crate::catalog::Catalog;

/// Built on first use: it is slow for many services, and most clients never ask.
#[derive(Default)]
pub struct Reflection(OnceLock<Result<Routes, Error>>);

impl Reflection {
    pub async fn answer(&self, catalog: &Catalog, request: http::Request<Incoming>) -> http::Response<Body> {
        match self.0.get_or_init(|| routes(catalog)) {
            Ok(routes) => {
                let Ok(response) = TowerToHyperService::new(routes.clone()).call(request).await;
                response
            }
            Err(error) => Status::internal(error.to_string()).into_http(),
        }
    }
}

/// A `FileDescriptorSet` whose files stay encoded, and so keep their custom options.
#[derive(Message)]
struct FileSet {
    #[prost(bytes = "vec", repeated, tag = "1")]
    files: Vec<Vec<u8>>,
}

fn routes(catalog: &Catalog) -> Result<Routes, Error> {
    // Services may each hold a trimmed copy of a shared file. The longest is the best guess at the whole.
    let mut files = BTreeMap::<String, Vec<u8>>::new();
    for file in catalog.pools.iter().flat_map(DescriptorPool::files) {
        let (kept, encoded) = (files.entry(file.name().to_owned()).or_default(), file.encode_to_vec());
        if encoded.len() > kept.len() {
            *kept = encoded;
        }
    }
    let set = FileSet { files: files.into_values().collect() }.encode_to_vec();
    let methods = catalog.methods().filter_map(|method| catalog.descriptor(method));
    let services: BTreeSet<_> = methods.map(|method| method.parent_service().full_name().to_owned()).collect();
    let builder = || {
        services
            .iter()
            .fold(Builder::configure(), Builder::with_service_name)
            .register_encoded_file_descriptor_set(&set)
    };
    Ok(Routes::new(builder().build_v1()?).add_service(builder().build_v1alpha()?))
}
