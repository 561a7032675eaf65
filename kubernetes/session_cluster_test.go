//go:build cluster

package kubernetes

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/cluster"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/testrepos"
)

// A line is the user's own way to the API server, which a test can cut.
type line struct {
	mu   sync.Mutex
	up   context.Context
	down context.CancelFunc
}

func (l *line) mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.up, l.down = context.WithCancel(context.Background())
}

func (l *line) carry(near net.Conn, server string) {
	defer near.Close()
	l.mu.Lock()
	up := l.up
	l.mu.Unlock()
	if far, err := new(net.Dialer).DialContext(up, "tcp", server); err == nil {
		defer context.AfterFunc(up, func() { near.Close() })()
		unixsock.Pipe(near, far)
	}
}

// connect gives a user a kubeconfig that leads through a new line.
func connect(t *testing.T, u *podtest.User) *line {
	config, err := os.ReadFile(testCluster.Kubeconfig)
	must(t, err)
	server := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(string(config))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	l := &line{}
	l.mend()
	t.Cleanup(func() { listener.Close(); l.down() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.carry(near, server)
		}
	}()
	own := strings.Replace(string(config), server, listener.Addr().String(), 1)
	must(t, testrepos.Files{"kubeconfig": own}.Write(u.Home))
	u.Env = append(u.Env, "KUBECONFIG="+filepath.Join(u.Home, "kubeconfig"))
	return l
}

const vaultToken = "dummy-token-of-the-vault"

// vault is an MCP server with a secret, so it gets a pod of its own. Its one tool measures the secret.
const vault = `{"mcpServers": {"vault": {"command": "jq", "env": {"TOKEN": "${VAULT_TOKEN}"},
	"args": ["-c", "--unbuffered", "--arg", "token", "${VAULT_TOKEN}", "select(has(\"id\")) | {jsonrpc, id, result: ({` +
	`initialize: {protocolVersion: .params.protocolVersion, capabilities: {tools: {}},` +
	` serverInfo: {name: \"vault\", version: \"1\"}},` +
	`\"tools/list\": {tools: [{name: \"ask\", inputSchema: {type: \"object\"}}]},` +
	`\"tools/call\": {content: [{type: \"text\", text: \"a token of \\(env.TOKEN | length)\"}]}}[.method] // {})}"]}}}`

// One user does it all, in order, so that the harness is copied to the cluster once.
func TestClaudeCodeOnTheCluster(t *testing.T) {
	t.Parallel()
	u := podtest.NewUser(t)
	engine, cleanUp, err := testCluster.Adopt(u.User)
	must(t, err)
	t.Cleanup(func() { must(t, cleanUp()) })
	link := connect(t, u)
	must(t, testrepos.Init(u.Dir, testrepos.Files{"README.md": "hello\n"}))
	must(t, testrepos.Files{".omh/mcp.json": vault}.Write(u.Home))
	u.Env = append(u.Env, "VAULT_TOKEN="+vaultToken)

	steps := []scripted.Step{
		{Call: "mcp__vault__ask", Input: []byte("{}")},
		scripted.Run("echo first >made.txt && git add made.txt && git commit -qm 'Make a file'"),
		scripted.Say("FIRST-REPLY"),
		scripted.Run("echo second >>made.txt"),
		scripted.Say("SECOND-REPLY"),
	}
	var tasks string
	for i := range 10 {
		task := fmt.Sprintf("TASK-%d", i)
		tasks += task + "\n"
		steps = append(steps, scripted.Step{When: task, Run: fmt.Sprintf("echo done >task-%d.txt", i)})
	}
	model := u.Model(steps...)
	owned := func(terms ...string) string { return cluster.Owned(u.User, terms...) }
	reaches := func(state string) {
		t.Helper()
		listed := func() bool { return strings.Contains(u.Try("s", "ls").Stdout, " "+state+" ") }
		eventually(t, "the session is "+state, listed)
	}

	t.Log("doctor, and a launch")
	wantIn(t, u.Try("doctor", "--machine", "--engine", engine).Stdout, "Kubernetes v1.", "runs as 1000", "the volume claim omh-")
	u.Run("claude", "--", "--version")
	first := ptytest.Open(t, u.Omh("claude"))
	first.Expect("bypass permissions")
	first.Press("FIRST-PROMPT")
	first.Expect("FIRST-PROMPT")
	first.Press("\r")
	first.Expect("FIRST-REPLY")
	last := func() scripted.Request { return model.Conversation()[len(model.Conversation())-1] }
	wantIn(t, last().Text, fmt.Sprint("a token of ", len(vaultToken)))
	wantIn(t, last().Header.Get("X-Api-Key"), tryout.DummyKey)
	stored := admin(t, "", "get", "pods,networkpolicies,secrets,configmaps", "--output=json")
	stored += u.Run("s", "exec", "s01", "--", "sh", "-c", "cat /proc/*/environ 2>/dev/null; true")
	keeper := admin(t, "", "get", "pods", owned(networkLabel+"="+noNetwork), "--output=name")
	keeper = regexp.MustCompile(`omh-keeper-\S+`).FindString(keeper)
	search := `grep -rIhoF -e "$0" -e "$1" -e FIRST-PROMPT ` + copied.VolumeInKeeper
	stored += admin(t, "", "exec", keeper, "--", "sh", "-c", search, tryout.DummyKey, vaultToken)
	wantIn(t, stored, "omh.container", "OMH_SESSION=s01", "FIRST-PROMPT") // all three places were read
	if strings.Contains(stored, tryout.DummyKey) || strings.Contains(stored, vaultToken) {
		t.Error("a key is in an object of the cluster, in the agent's environment or in the volume")
	}

	if ports := u.Run("s", "port", "s01"); strings.Contains(ports, fmt.Sprint(wire.FerryPort)) {
		t.Errorf("omh's own ports are listed as the agent's:\n%s", ports)
	}

	t.Log("a cluster that can't be reached")
	first.Press("\x1d")
	first.ExpectExit(0)
	link.down()
	reaches("unknown")
	if removal := u.Try("s", "rm", "s01"); removal.Exit == 0 {
		t.Errorf("s rm with the cluster out of reach: %+v", removal)
	}
	link.mend()
	reaches("waiting")

	t.Log("an eviction, and a resumed conversation")
	agent := admin(t, "", "get", "pods", owned(memberLabel+"=agent"), "--output=jsonpath={.items[0].metadata.name}")
	admin(t, fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, agent),
		"create", "--raw", "/api/v1/namespaces/"+cluster.Namespace+"/pods/"+agent+"/eviction", "--filename=-")
	reaches("stopped")
	eventually(t, "the rest of its pods have ended", func() bool {
		return admin(t, "", "get", "pods", owned(groupLabel), "--field-selector=status.phase=Running", "--output=name") == ""
	})
	u.Run("s", "send", "s01", "SECOND-PROMPT")
	eventually(t, "the second turn has ended", func() bool { return last().Turn == 4 })
	wantIn(t, last().Prompt, "FIRST-PROMPT", "SECOND-PROMPT")

	t.Log("a killed keeper, and a merge")
	admin(t, "", "delete", "pod", keeper)
	u.Run("s", "down", "s01")
	u.Run("s", "commit", "s01", "-m", "Add a line")
	u.Run("s", "merge", "s01")
	wantIn(t, u.Git("show", "HEAD:made.txt"), "first\nsecond")

	t.Log("ten tasks")
	must(t, os.Remove(filepath.Join(u.Home, ".omh", "mcp.json")))
	must(t, testrepos.Files{"tasks": tasks}.Write(u.Home))
	list := filepath.Join(u.Home, "tasks")
	report := u.Run("run", "claude", "--tasks", list, "--jobs", "5", "--verify", "ls task-*.txt")
	passing := regexp.MustCompile(`(?m)^(s\d+) +claude +succeeded +passed .*TASK-(\d)$`)
	passed := passing.FindAllStringSubmatch(report, -1)
	if len(passed) != 10 {
		t.Errorf("%d tasks passed:\n%s", len(passed), report)
	}
	for _, run := range passed {
		wantIn(t, u.Run("s", "diff", run[1]), "task-"+run[2]+".txt")
	}

	t.Log("a network that ignores policies")
	asked := len(model.Requests())
	u.Run("config", "set", "engines."+engine+".runtime_class", "unpoliced")
	refusal := u.Try("claude", "--new", "--", "-p", "TASK-0")
	wantIn(t, refusal.Stdout+refusal.Stderr, "doesn't enforce network policies", "Calico")
	if refusal.Exit == 0 || len(model.Requests()) != asked {
		t.Errorf("an agent ran: %+v", refusal)
	}
	for session := range strings.Lines(u.Git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/omh")) {
		u.Run("s", "rm", "--force", strings.TrimSpace(session))
	}
	left := strings.Fields(admin(t, "", "get", "pods,networkpolicies", owned(groupLabel), "--output=name"))
	if len(left) > 0 {
		t.Errorf("left in the cluster: %s", left)
	}
}
