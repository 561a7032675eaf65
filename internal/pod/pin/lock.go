package pin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// A Lock is the part of a package-lock.json that omh hands to npm. It has no field for an
// address, a folder or a repository, so every package comes from the user's registry.
type Lock struct {
	Version int `json:"lockfileVersion"`
	// Packages leads from a folder below node_modules to what is in it. The entry "" lists what is wanted.
	Packages map[string]Locked `json:"packages"`
}

// Locked is one package of a Lock.
type Locked struct {
	// Name is set only for a package that is installed under another name than its own.
	Name      string   `json:"name,omitempty"`
	Version   string   `json:"version,omitempty"`
	Integrity string   `json:"integrity,omitempty"`
	Optional  bool     `json:"optional,omitempty"`
	Peer      bool     `json:"peer,omitempty"`
	InBundle  bool     `json:"inBundle,omitempty"`
	OS        []string `json:"os,omitempty"`
	CPU       []string `json:"cpu,omitempty"`
	Libc      []string `json:"libc,omitempty"`

	Dependencies         map[string]string   `json:"dependencies,omitempty"`
	OptionalDependencies map[string]string   `json:"optionalDependencies,omitempty"`
	BundleDependencies   []string            `json:"bundleDependencies,omitempty"`
	PeerDependencies     map[string]string   `json:"peerDependencies,omitempty"`
	PeerDependenciesMeta map[string]PeerMeta `json:"peerDependenciesMeta,omitempty"`
}

// PeerMeta says whether a package does without one of its peers.
type PeerMeta struct {
	Optional bool `json:"optional"`
}

// ParseLock reads a package-lock.json, and refuses one that leaves anything open.
func ParseLock(text string) (Lock, error) {
	var lock Lock
	if err := json.Unmarshal([]byte(text), &lock); err != nil {
		return lock, fmt.Errorf("it is not a package-lock.json: %w", err)
	}
	if lock.Version != 2 && lock.Version != 3 {
		return lock, errors.New("its lockfileVersion must be 2 or 3")
	}
	if len(lock.Packages[""].Dependencies) == 0 {
		return lock, errors.New("it has no dependencies")
	}
	lock.Version = 3
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		if err := lock.Packages[folder].validate(folder); err != nil {
			return lock, err
		}
	}
	return lock, nil
}

func (l Locked) validate(folder string) error {
	for _, wanted := range []map[string]string{l.Dependencies, l.OptionalDependencies, l.PeerDependencies} {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if !fromRegistry(wanted[name]) {
				return fmt.Errorf("%q is wanted from %q, and not from the registry", name, wanted[name])
			}
		}
	}
	switch {
	case folder == "":
		return nil
	case !strings.HasPrefix(folder, "node_modules/") || !fs.ValidPath(folder):
		return fmt.Errorf("%q is not a folder below node_modules", folder)
	case !exactVersion().MatchString(l.Version):
		return fmt.Errorf("%q has no exact version", folder)
	case !l.InBundle && !strings.HasPrefix(l.Integrity, "sha512-"):
		return fmt.Errorf("%q has no sha512 checksum", folder)
	}
	return nil
}

// fromRegistry reports whether spec is a range of versions. npm builds a repository or a folder by running its scripts.
func fromRegistry(spec string) bool {
	if alias, isAlias := strings.CutPrefix(spec, "npm:"); isAlias {
		spec = alias[strings.LastIndex(alias, "@")+1:]
	}
	isArchive := strings.HasSuffix(spec, "gz") || strings.HasSuffix(spec, ".tar")
	return !isArchive && !strings.HasPrefix(spec, ".") && !strings.ContainsAny(spec, `:/\`)
}

// Text is the lock as a package-lock.json.
func (l Lock) Text() string { return indented(l) }

// Manifest is the package.json that the lock answers.
func (l Lock) Manifest() string { return indented(l.Packages[""]) }

func indented(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // these types always encode
	return text.String()
}
