package adapters

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// VersionFor is the version of the harness that runs under the user's settings.
func (a *Adapter) VersionFor(own settings.Harness) string {
	return cmp.Or(own.Version, a.Install.Version)
}

// Package is the npm package that holds the harness. Only the pinned version has a known checksum.
func (a *Adapter) Package(own settings.Harness) pin.Package {
	pkg := a.Install.Spec(a.npmArch(), a.VersionFor(own))
	pkg.Lock, pkg.CPU, pkg.Embedded = a.Install.lockText, a.npmArch(), a.Install.Embedded
	if a.VersionFor(own) == a.Install.Version {
		pkg.Integrity = cmp.Or(a.Install.Integrity[a.npmArch()], a.Install.Integrity["any"])
	}
	return pkg
}

// Spec names the package that holds a version of the harness for an architecture.
func (i Install) Spec(arch, version string) pin.Package {
	fill := strings.NewReplacer("{{arch}}", arch, "{{version}}", version).Replace
	return pin.Package{Name: fill(i.Package), Version: fill(cmp.Or(i.PackageVersion, "{{version}}"))}
}

// On returns the adapter for pods of an architecture, as Go spells it. By itself it is for the host's.
func (a *Adapter) On(arch string) *Adapter {
	moved := *a
	moved.arch = arch
	return &moved
}

func (a *Adapter) npmArch() string {
	return strings.Replace(cmp.Or(a.arch, runtime.GOARCH), "amd64", "x64", 1)
}

// cpu is the architecture as Rust and the kernel spell it.
func (a *Adapter) cpu() string {
	return strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(cmp.Or(a.arch, runtime.GOARCH))
}

// HeadlessArgs are the arguments that make the harness do task and exit.
func (a *Adapter) HeadlessArgs(task string) []string {
	return fillEach(a.Launch.Headless, "{{task}}", task)
}

// Using returns the adapter with only these providers, so that the harness is pointed at no other.
func (a *Adapter) Using(providers []Provider) *Adapter {
	narrowed := *a
	narrowed.Providers = providers
	return &narrowed
}

// LoggedIn returns the adapter as it is when the harness holds a login of its own, and no key.
func (a *Adapter) LoggedIn() *Adapter {
	if a.Login.Provider == nil {
		return a.Using(nil)
	}
	return a.Using([]Provider{*a.Login.Provider})
}

// CredentialHint says how the user can give the harness a credential.
func (a *Adapter) CredentialHint() string {
	var variables []string
	for _, provider := range a.UsualProviders() {
		for _, key := range provider.Keys {
			variables = append(variables, key.Env)
		}
	}
	hint := "set one of " + strings.Join(variables, ", ")
	if a.Login != nil {
		hint += "; or log in with git omh auth " + a.Name
	}
	return hint
}
