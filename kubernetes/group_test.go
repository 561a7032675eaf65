package kubernetes

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v\nhint: %s", err, notice.HintOf(err))
	}
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func serving(name string, sockets ...pod.Mount) pod.Container {
	c := pod.Container{Name: name, Command: []string{"run"}, Mounts: []pod.Mount{{Source: "omh", Target: paths.Omh}}}
	for _, mount := range sockets {
		mount.Sockets, mount.Target = true, "/run/"+mount.Source
		c.Mounts = append(c.Mounts, mount)
	}
	return c
}

func sessionGroup(t *testing.T) *group {
	own := func(source string) pod.Mount { return pod.Mount{Source: source} }
	seen := func(source string) pod.Mount { return pod.Mount{Source: source, ReadOnly: true} }
	gateway := serving("gateway", own("gate"), own("gate-control"))
	gateway.HostNetwork = true
	g, err := newGroup(pod.Spec{Name: "s", Containers: []pod.Container{
		serving("agent", own("supervisor"), seen("gate"), seen("servers")), gateway,
		serving("a", seen("gate"), own("servers/a")), serving("b", seen("gate"), own("servers/b")),
	}})
	must(t, err)
	return g
}

func TestOnlySharedFoldersAreLinkedAndNoTokenIsStored(t *testing.T) {
	g, b := sessionGroup(t), &Backend{Owner: "me"}
	var links []string
	for _, l := range g.links {
		links = append(links, l.caller.leader.Name+" "+l.callerFolder+" "+l.server.leader.Name)
		for _, m := range g.members {
			stored, _ := json.Marshal([]any{b.podOf(g, m, ""), b.policyOf(g, m)})
			if strings.Contains(string(stored), l.token) {
				t.Errorf("a token is in %s", stored)
			}
		}
	}
	const want = "agent /run/gate gateway, agent /run/servers/a a, agent /run/servers/b b, " +
		"a /run/gate gateway, b /run/gate gateway"
	if got := strings.Join(links, ", "); got != want {
		t.Errorf("got %s", got)
	}
	if _, err := newGroup(pod.Spec{Containers: []pod.Container{serving("alone")}}); err == nil {
		t.Error("a container that no canary can prove was accepted")
	}
}

func TestAClaimForOneNodeKeepsItsPodsTogether(t *testing.T) {
	g, b := sessionGroup(t), &Backend{Owner: "me"}
	var claim claimObject
	claim.Spec.AccessModes = []string{"ReadWriteOnce"}
	p := b.podOf(g, g.members[0], "")
	b.place(p, claim)
	// A pod that didn't match its own term could never be the first.
	terms := p.Spec.Affinity.Pods.Required
	if len(terms) != 1 || !terms[0].Selector.matches(p.Metadata.Labels) || terms[0].Selector.Labels[copied.OwnerLabel] != "me" {
		t.Errorf("got %+v", terms)
	}
}

func TestSomeoneElsesPolicyMayCloseButNotOpen(t *testing.T) {
	g, b := sessionGroup(t), &Backend{Owner: "me"}
	const out, in = `"policyTypes": ["Egress"], "egress": [{}]`, `"policyTypes": ["Ingress"], "ingress": [{}]`
	where := func(expression string) string { return `"podSelector": {"matchExpressions": [{` + expression + `}]}, ` }
	for spec, want := range map[string]string{
		`"policyTypes": ["Ingress", "Egress"]`:       "",
		`"policyTypes": ["Ingress"], "egress": [{}]`: "",
		out: "agent",
		in:  "agent gateway",
		`"podSelector": {"matchLabels": {"app": "web"}}, ` + in:                  "",
		`"podSelector": {"matchLabels": {"omh.network": "open"}}, ` + out:        "",
		where(`"key": "omh.network", "operator": "DoesNotExist"`) + in:           "",
		where(`"key": "omh.pod", "operator": "Exists"`) + out:                    "agent",
		where(`"key": "app", "operator": "NotIn", "values": ["web"]`) + out:      "agent",
		where(`"key": "omh.network", "operator": "In", "values": ["open"]`) + in: "gateway",
	} {
		var policy policyObject
		must(t, json.Unmarshal([]byte(`{"spec": {`+spec+`}}`), &policy))
		var opened []string
		for _, m := range g.members[:2] {
			if b.checkUnopened(b.podOf(g, m, ""), []policyObject{policy}) != nil {
				opened = append(opened, m.leader.Name)
			}
		}
		if got := strings.Join(opened, " "); got != want {
			t.Errorf("%s opens %q, want %q", spec, got, want)
		}
	}
}

func TestAKubectlThatFailsNeverMeansGone(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	b := &Backend{Context: "far", Owner: "me"}
	for _, script := range []string{
		"", // there is no kubectl
		"echo 'The connection to the server was refused' >&2; exit 1",
		`echo 'Error from server (NotFound): the server could not find the requested resource' >&2; exit 1`,
		"echo '<html>Sign in to the network</html>'",
		"echo {}",
	} {
		if script != "" {
			must(t, os.WriteFile(filepath.Join(dir, "kubectl"), []byte("#!/bin/sh\n"+script), 0o755))
		}
		state, err := b.State(t.Context(), "s", "agent")
		_, execErr := b.Exec(t.Context(), copied.Place{Pod: "s", Container: "agent"}, []string{"true"})
		_, listErr := b.ListPods(t.Context(), "omh.home")
		if state != pod.Unknown || err == nil || listErr == nil || errors.Is(execErr, pod.ErrNotFound) {
			t.Errorf("after %q: the state %v with %v, and %v, and %v", script, state, err, execErr, listErr)
		}
	}
}

func FuzzAnyNameBecomesALabelOfItsOwn(f *testing.F) {
	for _, seed := range []string{"agent", "mcp-a.0a1b", "Ünï_code", "", "-", strings.Repeat("long-", 30)} {
		f.Add(seed)
	}
	valid := regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	f.Fuzz(func(t *testing.T, name string) {
		if got := label(name); !valid.MatchString(got) || got == label(name+"_") {
			t.Errorf("%q becomes %q", name, got)
		}
	})
}
