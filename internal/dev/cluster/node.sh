#!/bin/sh
# Usage: node.sh FOLDER API_PORT REGISTRY_PORT PACKAGES_HOST
#
# The test cluster's one node. scripts/with-cluster runs it as the first process of new namespaces.
set -eu

parts=$(cd "$(dirname "$0")" && pwd -P)
work=$1 api_port=$2 registry_port=$3 packages=$4
address=10.200.0.1
[ $$ = 1 ] || { echo "run scripts/with-cluster, and not this" >&2 && exit 2; }
cd "$work"

start() { "$@" >>"$work/$1.log" 2>&1 & }

await() {
	deadline=$(($(date +%s) + 120))
	until "$@" >await.log 2>&1; do
		[ "$(date +%s)" -lt "$deadline" ] || { echo "gave up waiting for: $*" && exit 1; }
		sleep 0.3
	done
}

# The kubelet would rewrite the machine's kernel settings, so it sees them read-only, with the values that
# it wants. Those under net are this namespace's own.
shield_kernel() {
	mount --bind /proc/sys/net /proc/sys/net
	mount --rbind /proc/sys /proc/sys
	mount -o remount,bind,ro /proc/sys
	for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
		file=$(mktemp "$work/setting.XXXXXX")
		echo "${setting#*=}" >"$file"
		mount --bind "$file" "/proc/sys/${setting%=*}"
	done
}

# What the programs write at fixed paths stays out of the machine's folders.
shield_files() {
	for dir in /run /var/lib /var/log; do
		mkdir -p "root$dir"
		mount --bind "root$dir" "$dir"
	done
	while read -r cgroup; do
		mount --bind "$cgroup" "$(findmnt --noheadings --first-only --output TARGET --target "$cgroup")"
	done <cgroups
	if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
		# Under cgroups v2, a group that has processes can't hand its controllers down.
		mkdir /sys/fs/cgroup/node
		echo 0 >/sys/fs/cgroup/node/cgroup.procs
		echo 1 >/sys/fs/cgroup/node/cgroup.procs
	fi
	mount --make-rshared /
}

# network NAME SUBNET makes a bridge for pods.
network() {
	ip link add "$1" type bridge
	ip address add "$2.0.1/16" dev "$1"
	ip link set "$1" up
	mkdir -p "cni/$1"
	cat >"cni/$1/pods.conflist" <<-JSON
		{"cniVersion": "1.0.0", "name": "$1", "plugins": [{
			"type": "bridge", "bridge": "$1",
			"ipam": {"type": "host-local", "subnet": "$2.0.0/16", "routes": [{"dst": "0.0.0.0/0"}]}
		}]}
	JSON
}

# Only one of the two bridges passes through the firewall. Pods of the runtime class "unpoliced" are on
# the other, where a network policy is accepted and ignored.
make_networks() {
	hostname node
	ip link set lo up
	echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables
	network policed 10.200
	network unpoliced 10.201
	ip link set policed type bridge nf_call_iptables 1
}

make_credentials() {
	openssl genrsa -out accounts.key 2048
	openssl req -x509 -key accounts.key -subj /CN=node -days 2 -out api.crt \
		-addext "subjectAltName=IP:127.0.0.1,IP:$address"
	admin=$(openssl rand -hex 16) least=$(openssl rand -hex 16)
	printf '%s\n' "$admin,admin,admin,system:masters" "$least,me,me" >tokens.csv
	cat >kubeconfig <<-YAML
		apiVersion: v1
		kind: Config
		current-context: admin
		clusters: [{name: test, cluster: {server: "https://127.0.0.1:$api_port", certificate-authority: $work/api.crt}}]
		users: [{name: admin, user: {token: "$admin"}}, {name: me, user: {token: "$least"}}]
		contexts:
		  - {name: admin, context: {cluster: test, user: admin}}
		  - {name: least, context: {cluster: test, user: me}}
	YAML
	export KUBECONFIG="$work/kubeconfig"
}

start_control_plane() {
	mkdir etcd
	mount -t tmpfs tmpfs etcd
	start etcd --data-dir etcd/data
	start kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port "$api_port" --advertise-address "$address" \
		--tls-cert-file api.crt --tls-private-key-file accounts.key --token-auth-file tokens.csv \
		--authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/16 --service-account-issuer https://node \
		--service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
		--kubelet-preferred-address-types InternalIP
	start socat -b 131072 -t 5 UNIX-LISTEN:api.sock,fork,backlog=128 "TCP:127.0.0.1:$api_port,nodelay"
}

start_registry() {
	cat >registry.yaml <<-YAML
		version: 0.1
		storage: {filesystem: {rootdirectory: $work/images}}
		http: {addr: "127.0.0.1:$registry_port"}
	YAML
	start docker-registry serve registry.yaml
	start socat -b 131072 -t 5 UNIX-LISTEN:registry.sock,fork "TCP:127.0.0.1:$registry_port,nodelay"
}

# Pods can look up one name, which leads to the socket that with-cluster serves.
start_way_out() {
	outside=10.202.0.1
	ip address add "$outside/32" dev lo
	echo "nameserver $outside" >/run/resolv.conf
	start dnsmasq --keep-in-foreground --conf-file=/dev/null --pid-file --no-resolv --no-hosts --local=/#/ \
		--bind-interfaces --listen-address="$outside" --host-record="$packages,$outside"
	start socat -b 131072 -t 5 "TCP-LISTEN:443,bind=$outside,fork" UNIX-CONNECT:packages.sock
}

# The image that holds a pod's namespaces is catatonit alone.
import_sandbox_image() {
	mkdir sandbox
	tar -C "$(dirname "$(command -v catatonit)")" --dereference -cf sandbox/layer.tar catatonit
	cat >sandbox/config.json <<-JSON
		{"architecture": "$(dpkg --print-architecture)", "os": "linux", "config": {"Entrypoint": ["/catatonit", "-P"]},
		 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <sandbox/layer.tar | cut -d' ' -f1)"]}}
	JSON
	echo '[{"Config": "config.json", "RepoTags": ["localhost/sandbox:1"], "Layers": ["layer.tar"]}]' >sandbox/manifest.json
	tar -C sandbox -cf sandbox.tar manifest.json config.json layer.tar
	await ctr --namespace k8s.io images import sandbox.tar
}

# volume NAME MODE prints a volume for a claim to bind, since the cluster has no provisioner.
volume() {
	mkdir -p "volumes/$1"
	cat <<-YAML
		---
		apiVersion: v1
		kind: PersistentVolume
		metadata: {name: $1}
		spec:
		  capacity: {storage: 100Gi}
		  accessModes: [$2]
		  local: {path: $work/volumes/$1}
		  nodeAffinity:
		    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}
	YAML
}

furnish() {
	# The namespace and the role are the first YAML of the manual, so that it can't go stale.
	awk '/^```$/ && inside { exit } inside { print } /^```yaml$/ { inside = 1 }' "$parts/../../../docs/kubernetes.md" |
		kubectl create --filename -
	{
		cat "$parts/classes.yaml"
		for number in $(seq 20); do volume "once-$number" ReadWriteOnce; done
		for number in $(seq 4); do volume "many-$number" ReadWriteMany; done
	} | kubectl create --filename -
}

shield_kernel
shield_files
make_networks
make_credentials
start_control_plane
start_registry
start_way_out
sed "s|WORK|$work|" "$parts/containerd.toml" >containerd.toml
start containerd --config containerd.toml
import_sandbox_image
await kubectl get --raw /readyz
start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
	--flex-volume-plugin-dir /run/volume-plugins
start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
start kubelet --kubeconfig kubeconfig --config "$parts/kubelet.yaml" --node-ip "$address"
furnish
await kubectl wait --for condition=Ready node/node
start kube-router --kubeconfig kubeconfig --hostname-override node --run-firewall --run-router=false \
	--run-service-proxy=false --enable-cni=false --service-cluster-ip-range 10.96.0.0/16
await iptables --list-rules KUBE-ROUTER-FORWARD
await kubectl get --namespace agents serviceaccount default
touch ready
wait
