# shellcheck shell=bash
# What the demos share. Each is run with the path of krmgen.
krmgen=${1:?usage: $0 PATH-OF-KRMGEN}
cd "$(dirname "$0")/../.." || exit
scratch=$(mktemp -d)
calls=$scratch/calls.jsonl
dev=

clean_up() {
  local status=$?
  # `krmgen dev` stops the manager, the API server and etcd before it ends.
  if [[ -n $dev ]] && kill "$dev" 2>/dev/null; then wait "$dev" || true; fi
  if ((status != 0)); then tail -n 30 "$scratch/dev.log" "$calls" >&2 || true; fi
  rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

heading() { printf '\n== %s\n' "$*"; }
fail() { echo "error: $*" >&2; exit 1; }
show() {
  local word line=\$
  for word in "$@"; do
    if [[ $word == *[\"\ ]* ]]; then line+=" '$word'"; else line+=" ${word#"$PWD"/}"; fi
  done
  echo "$line"
  "$@"
}

# await SECONDS COMMAND...
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    kill -0 "$dev" 2>/dev/null || fail "krmgen dev has ended"
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}

writes() { grep -F '"write":true' "$calls" || true; }
has_writes() { (($(writes | wc -l) >= $1)); }

# start PROJECT [ARGUMENT OF THE MANAGER]...: sets `mock`, and points kubectl at the new API server.
start() {
  export KUBECONFIG=$scratch/kubeconfig KUBECACHEDIR=$scratch/kubectl
  touch "$scratch/dev.log"
  "$krmgen" -C "$1" dev --kubeconfig "$KUBECONFIG" --call-log "$calls" -- "${@:2}" >"$scratch/dev.log" 2>&1 &
  dev=$!
  await 1200 grep -q 'The mock is at' "$scratch/dev.log"
  eval "$(grep '^  export PATH=' "$scratch/dev.log")"
  mock=$(sed -n 's/.*The mock is at \([^,]*\),.*/\1/p' "$scratch/dev.log")
}

# service PATH [ARGUMENT OF CURL]...: calls the mock's HTTP side, as anyone with access to the service could.
service() { curl --silent --fail --noproxy 127.0.0.1 -H 'content-type: application/json' "${@:2}" "$mock$1"; }
