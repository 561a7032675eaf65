package service

import (
	_ "embed" // for the script
	"fmt"
	"path"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

//go:embed run.sh
var runFunction string

// A Running is a service as one pod has it.
type Running struct {
	Kind
	// Release is the server's version. Each major version has data of its own, which another couldn't read.
	Release string
}

// AtPort describes a server that something else starts, and that is ready once its port is open.
func AtPort(name string, port int) Running {
	return Running{Kind: Kind{Name: name, Ready: fmt.Sprintf("bash -c ': </dev/tcp/127.0.0.1/%d'", port)}}
}

// Script returns a program that starts the services that aren't running, side by side, and waits for them.
func Script(services []Running) string {
	var script strings.Builder
	script.WriteString(runFunction)
	for _, s := range services {
		major, _, _ := strings.Cut(s.Release, ".")
		data := path.Join(paths.Services, s.Name+"-"+major)
		fmt.Fprintf(&script, "%s &\npids=\"$pids $!\"\n", notice.ShellCode("run", s.Name, data, s.Init, s.Start, s.Ready))
	}
	script.WriteString(`for pid in $pids; do wait "$pid" || status=1; done; exit "${status:-0}"` + "\n")
	return script.String()
}
