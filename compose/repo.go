package compose

import (
	"path"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
)

// inspectRepo reports what a repository keeps under .omh that omh doesn't read there.
func (c *composer) inspectRepo() {
	names, err := c.Repo.List(RepoDir)
	c.fail(err)
	for _, name := range names {
		file := path.Join(RepoDir, name)
		switch {
		case name == "keys.toml":
			c.fail(notice.Errorf("note keys are kept in .omh/memory.toml, and this file is not read").At(file, 0).
				Hinting("git mv .omh/keys.toml .omh/memory.toml"))
		case name == "adapters":
			c.notify(notice.New("not-read",
				"%s is not read: an adapter decides what runs, so it never comes from a repository", file).
				Hinting("read it, and copy it to ~/.omh/adapters"))
		case slices.Contains([]string{
			string(Skills), string(Commands), string(Subagents), string(Rules), string(Plugins), ServersFile,
		}, name):
			c.notify(notice.New("not-read", "%s is not read: a repository holds hooks, and no other catalogue content",
				file).
				Hinting("move it into your catalogue, or share it from a repository of its own with git omh add"))
		}
	}
}

// projectHooks returns the repository's hooks, in name order.
func (c *composer) projectHooks() []offer {
	files, err := c.Repo.List(RepoHooksDir)
	c.fail(err)
	var offers []offer
	for _, base := range files {
		file := path.Join(RepoHooksDir, base)
		name, isHook := entryName(Hooks, base)
		switch {
		case ignorable(base):
		case isHook:
			offers = append(offers, offer{name, file, FromProject, func() (string, error) { return c.Repo.Read(file) }})
		default:
			c.notify(notice.New("stray-file", "%s is not read: a hook is kept as %s/NAME.json", file, RepoHooksDir).
				Hinting("rename it, or move it away"))
		}
	}
	slices.SortFunc(offers, byName)
	return offers
}
