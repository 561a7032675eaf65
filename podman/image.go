package podman

import (
	"context"
	"errors"
	"net/http"

	"github.com/git-omh/git-omh/internal/pod"
)

// Image is an image in the user's storage.
type Image struct {
	ID     string   `json:"Id"`
	Tags   []string `json:"RepoTags"`
	Labels map[string]string
	// Size is in bytes, and counts layers that other images share.
	Size int64
	// Containers counts the containers that use the image.
	Containers int
}

// ImageExists reports whether the image with this name or id is in storage.
func (c *Client) ImageExists(ctx context.Context, name string) (bool, error) {
	err := c.call(ctx,
		request{
			doing:  "look for the image " + name,
			method: http.MethodGet,
			path:   "/images/%s/exists",
			name:   name,
		}, nil)
	if errors.Is(err, pod.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// ImageID returns the id of the named image, or ErrNotFound.
func (c *Client) ImageID(ctx context.Context, name string) (string, error) {
	var image Image
	err := c.call(ctx,
		request{
			doing:  "inspect the image " + name,
			method: http.MethodGet,
			path:   "/images/%s/json",
			name:   name,
		}, &image)
	return image.ID, err
}

// ListImages returns the images that have a label, given as "KEY" or "KEY=VALUE".
func (c *Client) ListImages(ctx context.Context, label string) ([]Image, error) {
	var images []Image
	list := request{doing: "list images", method: http.MethodGet, path: "/images/json", query: withLabel(label)}
	err := retryIfRaced(func() error { return c.call(ctx, list, &images) })
	return images, err
}

// RemoveImage removes an image. One that a container uses gives ErrConflict, and an absent one no error.
func (c *Client) RemoveImage(ctx context.Context, name string) error {
	return unlessNotFound(
		c.call(ctx,
			request{doing: "remove the image " + name, method: http.MethodDelete, path: "/images/%s", name: name}, nil))
}
