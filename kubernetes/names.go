package kubernetes

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/copied"
)

// Labels on what omh makes, beside copied.OwnerLabel.
const (
	managerLabel, manager = "app.kubernetes.io/managed-by", "git-omh"
	// groupLabel is on every object of one of omh's pods, and startLabel tells one start of it from another.
	groupLabel = "omh.pod"
	startLabel = "omh.start"
	// memberLabel names a pod's first container, such as "agent" or "gateway".
	memberLabel = "omh.container"
	// networkLabel is one of the networks below.
	networkLabel = "omh.network"
	// volumeLabel is on the pods that mount the claim.
	volumeLabel = "omh.volume"
)

// What a pod may call: anything, the pods that its policy names, or nothing.
const (
	openNetwork   = "open"
	linkedNetwork = "linked"
	noNetwork     = "none"
)

// Annotations hold what a label can't, such as a path.
const (
	nameAnnotation       = "omh.name"
	labelsAnnotation     = "omh.labels"
	containersAnnotation = "omh.containers"
	passwdAnnotation     = "omh.passwd"
	groupAnnotation      = "omh.group"
)

// plainName makes a DNS label of at most limit bytes. A name that has to change gets a digest, to stay distinct.
func plainName(name string, limit int) string {
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	plain = strings.Trim(plain, "-")
	if plain == name && name != "" && len(name) <= limit {
		return name
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(name)))
	plain = plain[:min(len(plain), limit-len(digest)-1)]
	return strings.TrimLeft(plain+"-"+digest, "-")
}

const longestLabel = 63

func label(name string) string { return plainName(name, longestLabel) }

// memberName is the name of the Kubernetes pod that a container leads, and of that pod's policy.
func memberName(podName, leader string) string {
	return label(podName) + "-" + label(leader)
}

func nonce() string { return strings.ToLower(rand.Text()[:10]) }

func (b *Backend) labels(network string) map[string]string {
	return map[string]string{managerLabel: manager, copied.OwnerLabel: string(b.Owner), networkLabel: network}
}

// selecting is kubectl's flag for the owner's objects that also meet each term.
func (b *Backend) selecting(terms ...string) string {
	return "--selector=" + strings.Join(append([]string{copied.OwnerLabel + "=" + string(b.Owner)}, terms...), ",")
}

func inGroup(podName string) string { return groupLabel + "=" + label(podName) }
