package kubernetes

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

const claimSize = "20Gi"

// findClaim returns the owner's volume claim, or nil if there is none.
func (b *Backend) findClaim(ctx context.Context) (*claimObject, error) {
	claims, err := list[claimObject](ctx, b, "look for the volume claim",
		"persistentvolumeclaims", "--field-selector=metadata.name="+b.Owner.Volume())
	if err != nil || len(claims) == 0 {
		return nil, err
	}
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
