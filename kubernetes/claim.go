package kubernetes

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

const claimSize = "20Gi"

// A sighting is the claim as it was last read. One launch asks for it several times, at a kubectl each.
type sighting struct {
	claim *claimObject
	at    time.Time
}

// findClaim returns the owner's volume claim, or nil if there is none.
func (b *Backend) findClaim(ctx context.Context) (*claimObject, error) {
	const remembered = 15 * time.Second
	if seen := b.seen.Load(); seen != nil && time.Since(seen.at) < remembered {
		return seen.claim, nil
	}
	claims, err := list[claimObject](ctx, b, "look for the volume claim",
		"persistentvolumeclaims", named(b.Owner.Volume()))
	if err != nil || len(claims) == 0 {
		return nil, err
	}
	b.seen.Store(&sighting{&claims[0], time.Now()})
	return &claims[0], nil
}

// ensureClaim returns the owner's volume claim, which it makes unless the user has.
func (b *Backend) ensureClaim(ctx context.Context) (claimObject, error) {
	name := b.Owner.Volume()
	found, err := b.findClaim(ctx)
	switch {
	case err != nil:
		return claimObject{}, err
	case found == nil:
		return b.makeClaim(ctx)
	case !found.Metadata.Deleted.IsZero():
		return claimObject{}, notice.Errorf("the volume claim %s is being deleted, and no new pod can mount it", name).
			Hinting("it goes with its last pod: stop each running session with git omh s down")
	case !slices.Contains(found.Spec.AccessModes, "ReadWriteOnce") &&
		!slices.Contains(found.Spec.AccessModes, "ReadWriteMany"):
		return claimObject{}, notice.Errorf("the volume claim %s doesn't let several pods write", name).
			Hinting("make it again with the access mode ReadWriteOnce or ReadWriteMany")
	}
	return *found, nil
}

func (b *Backend) makeClaim(ctx context.Context) (claimObject, error) {
	claim := claimObject{typeMeta: typeMeta{"v1", "PersistentVolumeClaim"}}
	claim.Metadata.Name = b.Owner.Volume()
	claim.Metadata.Labels = map[string]string{managerLabel: manager, copied.OwnerLabel: string(b.Owner)}
	claim.Spec.AccessModes = []string{"ReadWriteOnce"}
	claim.Spec.Resources.Requests.Storage = claimSize
	return claim, unlessTaken(b.create(ctx, "make the volume claim", claim))
}

// unlessTaken is for an object that another omh may have just made in the same way.
func unlessTaken(err error) error {
	if errors.Is(err, pod.ErrConflict) {
		return nil
	}
	return err
}
