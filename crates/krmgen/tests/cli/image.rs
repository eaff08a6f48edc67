//! `krmgen image`. skopeo reads the archive, and bubblewrap runs the chart's Pods from it, as a kubelet would.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use krmgen_testkit::Cluster;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::cargo::library_manager;
use crate::project::{Project, Run, checkout, krmgen};
use crate::release::{
    CHART, IMAGE, SHELF_AND_BOOK, eventually, free_port, helm, http_get, kubectl, library_chart, library_mock, objects,
    run,
};

const ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const JOB_IS_DONE: &str = r#"{"status": {"startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T00:00:01Z",
    "succeeded": 1, "conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}"#;

fn tool(name: &str) -> PathBuf {
    Run::of(Command::new(checkout().join("dev/tasks/tool")).arg(name)).exits(0).stdout.trim().into()
}

static BWRAP: LazyLock<PathBuf> = LazyLock::new(|| tool("bwrap"));

/// Unpacks the example's image to `root` in `project`, and returns its config.
fn unpack(project: &Project) -> Value {
    let mut image = krmgen(&checkout().join("examples/library"), &["image", "--tag", IMAGE, "--binary"]);
    Run::of(image.arg(library_manager()).arg("--output").arg(project.root.join("image.tar"))).exits(0);
    let program = tool("skopeo");
    let skopeo =
        |line: &str| run(Command::new(&program), project, &format!("--insecure-policy {line}")).exits(0).stdout;
    // Copying checks each digest.
    skopeo(&format!("copy docker-archive:image.tar:{IMAGE} dir:as-docker"));
    skopeo("copy oci-archive:image.tar dir:as-oci");
    let manifest: Value = serde_json::from_str(&project.read("as-oci/manifest.json")).unwrap();
    let layer = manifest["layers"][0]["digest"].as_str().unwrap().replace("sha256:", "as-oci/");
    fs::create_dir(project.root.join("root")).unwrap();
    run(Command::new("tar"), project, &format!("-xpzf {layer} -C root")).exits(0);
    for entry in WalkDir::new(project.root.join("root")).min_depth(1).into_iter().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o6, 0o4, "{}", entry.path().display());
    }
    for mount in [ACCOUNT, "/proc", "/dev"] {
        fs::create_dir_all(project.root.join(format!("root{mount}"))).unwrap();
    }
    serde_json::from_str::<Value>(&skopeo("inspect --config oci-archive:image.tar")).unwrap()["config"].take()
}

struct Pod(Child);

impl Drop for Pod {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Node<'a> {
    cluster: &'a Cluster,
    project: &'a Project,
    image: Value,
}

impl Node<'_> {
    /// The Pod of a Job or a Deployment, with a read-only root and no file or variable but those of a Pod.
    async fn pod(&self, workload: &str) -> Command {
        let Self { cluster, project, image } = self;
        let get = || Some(run(cluster.kubectl(), project, &format!("get -n system -o json {workload}")));
        let found = eventually(workload, || get().filter(|run| run.code == Some(0))).await;
        let pod = objects(&found.stdout).remove(0)["spec"]["template"]["spec"].take();
        let words = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();

        let account = pod["serviceAccountName"].as_str().unwrap();
        let kubeconfig: Value = serde_json::from_slice(&fs::read(cluster.kubeconfig()).unwrap()).unwrap();
        let server = |key: &str| kubeconfig["clusters"][0]["cluster"][key].as_str().unwrap();
        let authority = String::from_utf8(BASE64_STANDARD.decode(server("certificate-authority-data")).unwrap());
        let token = kubectl(cluster, project, &format!("create token {account} -n system")).stdout;
        for (file, text) in [("ca.crt", &*authority.unwrap()), ("token", token.trim()), ("namespace", "system")] {
            project.write(&format!("{account}/{file}"), text);
        }

        let user = &pod["securityContext"]["runAsUser"];
        assert_eq!(image["User"], format!("{user}:{user}"));
        let sandbox = format!(
            "--die-with-parent --unshare-user --unshare-pid --uid {user} --gid {user} --cap-drop ALL --ro-bind root / \
             --proc /proc --dev /dev --ro-bind {account} {ACCOUNT} --chdir /"
        );
        let mut command = Command::new(&*BWRAP);
        command.current_dir(&project.root).args(sandbox.split_whitespace()).env_clear();
        command.args(words(&image["Entrypoint"])).args(words(&pod["containers"][0]["args"]));
        command.envs(words(&image["Env"]).iter().filter_map(|variable| variable.split_once('=')));
        let port = server("server").rsplit_once(':').unwrap().1;
        command.envs([
            ("KUBERNETES_SERVICE_HOST", "127.0.0.1"),
            ("KUBERNETES_SERVICE_PORT", port),
            ("POD_NAMESPACE", "system"),
        ]);
        command
    }

    /// Starts Helm, and runs the Job that it then waits for.
    async fn crd_job(&self, line: &str, job: &str) -> (Pod, Run) {
        let mut helm = self.cluster.helm().await.unwrap();
        let helm = Pod(helm
            .args(line.split_whitespace())
            .current_dir(&self.project.root)
            .stdout(Stdio::null())
            .spawn()
            .unwrap());
        let mut pod = self.pod(job).await;
        // The authorizer learns of a new role a moment late, and a Job that fails is tried again.
        let ran =
            eventually("the Job's role", || Some(Run::of(&mut pod)).filter(|run| !run.stderr.contains("forbidden")));
        (helm, ran.await)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_image_applies_the_crds_and_reconciles_as_the_chart_runs_it() {
    let (cluster, mock, project) = (Cluster::start().await.unwrap(), library_mock().await, library_chart());
    let node = Node { cluster: &cluster, project: &project, image: unpack(&project) };
    let roots = node.image["Env"][0].as_str().unwrap().replace("SSL_CERT_FILE=", "root");
    assert!(project.read(&roots).matches("BEGIN CERTIFICATE").count() > 100);

    // From CRDs in the release to CRDs that the Job applies, with one of them out of date.
    let port = free_port();
    let release = format!(
        "library-manager {CHART} -n system --create-namespace --set listen.host=127.0.0.1,listen.port={port} \
         --set manager.endpoint={},manager.credentials=none,manager.namespace=default",
        mock.url()
    );
    helm(&cluster, &project, &format!("install {release}")).await.exits(0);
    kubectl(&cluster, &project, "wait --for=condition=Established --timeout=2m crds --all");
    let applied = cluster.apply(SHELF_AND_BOOK).await.unwrap();
    let (books, field) = (
        "crd/librarybooks.library.example.com",
        "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/unlockCode",
    );
    kubectl(&cluster, &project, &format!(r#"patch {books} --type=json -p [{{"op":"remove","path":"{field}"}}]"#));
    let job = "job/library-manager-crds";
    let (mut upgrade, ran) = node.crd_job(&format!("upgrade {release} --set crds.method=job"), job).await;
    assert_eq!(ran.exits(0).stdout, "CRDs applied: 4\n");
    Run::of(cluster.kubectl().args([
        "patch",
        "-n",
        "system",
        job,
        "--subresource=status",
        "--type=merge",
        "-p",
        JOB_IS_DONE,
    ]))
    .exits(0);
    assert!(upgrade.0.wait().unwrap().success());
    assert!(
        !helm(&cluster, &project, "get manifest library-manager -n system")
            .await
            .exits(0)
            .stdout
            .contains("openAPIV3Schema")
    );
    assert_eq!(kubectl(&cluster, &project, "get clusterrole library-manager-crds --ignore-not-found").stdout, "");

    let log = fs::File::create(project.root.join("log")).unwrap();
    let _manager = Pod(node.pod("deployment/library-manager").await.stderr(log).spawn().unwrap());
    applied[1]
        .wait_for_condition("Ready", "True")
        .await
        .unwrap_or_else(|error| panic!("{error}\n{}", project.read("log")));
    assert_eq!(mock.names(), ["shelves/sf", "shelves/sf/books/dune"]);
    eventually("the readiness probe", || http_get(port, "/readyz")).await;

    // The field is back, and a role for one namespace is enough to follow a Secret.
    let secret = json!({"spec": {"unlockCode": {"valueFrom": {"secretKeyRef": {"name": "code", "key": "value"}}}}});
    kubectl(&cluster, &project, &format!("patch librarybook dune --type=merge -p {secret}"));
    applied[1].wait_for_condition("Reconciling", "True").await.unwrap();
    kubectl(&cluster, &project, "create secret generic code --from-literal=value=spice");
    applied[1].wait_for_condition("Ready", "True").await.unwrap();
    assert!(!project.read("log").contains("forbidden"), "{}", project.read("log"));

    // A release can take them back from the Job, and no other release's Job may.
    helm(&cluster, &project, &format!("upgrade {release}")).await.exits(0);
    let rival = format!("install rival {CHART} -n system --set crds.method=job");
    let refusal = node.crd_job(&rival, "job/rival-library-manager-crds").await.1.exits(2).stderr;
    assert!(refusal.contains("nothing was applied") && refusal.contains("crds.install=false"), "{refusal}");
}

#[test]
fn a_tag_or_a_binary_that_cannot_work_is_refused() {
    let refusal =
        |flag: &str| Run::of(&mut krmgen(&checkout().join("examples/library"), &["image", flag])).exits(2).stderr;
    assert!(refusal("--tag=localhost:5000/manager").contains("a name and a tag"));
    assert!(refusal("--binary=krmgen.yaml").contains("does not run on this machine"));
}
