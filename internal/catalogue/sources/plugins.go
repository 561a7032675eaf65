package sources

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// plugins finds those that a marketplace lists, those with a manifest, and those whose entries
// refer to a plugin's root. The source's path may also be the name of one in its marketplace.
func (s *survey) plugins(ctx context.Context, loose []candidate) ([]candidate, error) {
	listings, err := s.listed(ctx)
	if err != nil {
		return nil, err
	}
	roots, err := s.unlistedRoots(ctx, loose)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		covered := slices.ContainsFunc(listings, func(l plugin.Listing) bool { return inside(l.Path, root) })
		if !covered && inside(s.top, root) {
			listings = append(listings, plugin.Listing{Path: root})
		}
	}
	var found []candidate
	for _, listing := range listings {
		c, err := s.plugin(ctx, listing)
		if err != nil {
			return nil, err
		}
		if c.files == nil {
			s.refuse(listing.Path, "the marketplace lists it as the plugin "+listing.Name+", and it has no files")
			continue
		}
		found = append(found, c)
	}
	return found, nil
}

// listed returns the marketplace's plugins that are in this source, and names those that are elsewhere.
func (s *survey) listed(ctx context.Context) (here []plugin.Listing, err error) {
	raw, err := s.read(ctx, plugin.MarketplaceFile)
	if raw == nil || err != nil {
		return nil, err
	}
	text, err := textfile.Decode(raw, plugin.MarketplaceFile)
	var listings []plugin.Listing
	if err == nil {
		listings, err = plugin.ReadMarketplace(text, plugin.MarketplaceFile)
	}
	if err != nil {
		s.refuse(plugin.MarketplaceFile, err.Error())
		return nil, nil
	}
	s.taken[plugin.MarketplaceFile] = true
	byName := !slices.ContainsFunc(s.files, func(f treeFile) bool { return inside(s.top, f.path) })
	for _, l := range listings {
		named := byName && l.Name == s.top
		switch {
		case l.URL == "" && l.Path != "" && (named || inside(s.top, l.Path)):
			here = append(here, l)
		case named && l.URL != "":
			return nil, notice.Errorf("the marketplace keeps the plugin %s in another repository", l.Name).
				Hinting("%s", s.commandToAdd(l))
		case l.URL != "" && s.top == ".":
			s.refused = append(s.refused, Left{Source: s.source.Name, Path: l.Name, Reason: elsewhere, routine: true})
		case s.top == "." || named:
			s.refuse(l.Name, "the marketplace has this plugin in no git repository")
		}
	}
	return here, nil
}

func (s *survey) commandToAdd(l plugin.Listing) string {
	words := []string{"git", "omh", "add"}
	if s.personal {
		words = append(words, "--personal")
	}
	words = append(words, l.URL)
	if l.Path != "." {
		words = append(words, l.Path)
	}
	return notice.Command(words...)
}

const elsewhere = "the plugin is in another repository, which git omh add URL PLUGIN names"

// unlistedRoots returns the folders that look like plugins, the outermost first.
func (s *survey) unlistedRoots(ctx context.Context, loose []candidate) (roots []string, err error) {
	for _, file := range s.files {
		if root, isManifest := strings.CutSuffix("./"+file.path, "/"+plugin.ManifestFile); isManifest {
			roots = append(roots, path.Clean(root))
		}
	}
	documents := slices.DeleteFunc(slices.Clone(loose), func(c candidate) bool {
		return c.kind != compose.Commands && c.kind != compose.Subagents || c.fault() != ""
	})
	if err := s.load(ctx, documents); err != nil {
		return nil, err
	}
	for _, c := range documents {
		if root, _, _ := splitAtKind(c.at); c.origin == nil && usesPluginRoot(s.item(c)) {
			roots = append(roots, path.Clean(root))
		}
	}
	slices.SortStableFunc(roots, func(a, b string) int { return len(a) - len(b) })
	return roots, nil
}

func usesPluginRoot(item catalogue.Item) bool {
	text := slices.Concat(item.Files[""].Bytes, item.Files[compose.SkillFile].Bytes)
	return bytes.Contains(text, []byte("${"+plugin.RootVariable+"}"))
}

func (s *survey) plugin(ctx context.Context, listing plugin.Listing) (candidate, error) {
	c := candidate{kind: compose.Plugins, at: strings.TrimPrefix(listing.Path+"/", "./")}
	c.at = strings.TrimSuffix(c.at, "/")
	own, err := s.read(ctx, path.Join(c.at, plugin.ManifestFile))
	if err != nil {
		return c, err
	}
	c.name = cmp.Or(listing.Name, plugin.NameIn(own), path.Base(cmp.Or(c.at, s.source.project())))
	c.origin = &compose.Origin{
		Harness: adapters.CatalogueAdapter().Name,
		Release: fmt.Sprintf("%s at %.12s", s.source.URL, s.snapshot.commit),
	}
	if listing.Name != "" {
		if c.manifest, err = listing.Manifest(own); err != nil {
			return c, err
		}
		if !bytes.Equal(own, c.manifest) {
			c.note = "its manifest has what the marketplace says of it"
		}
	}
	for _, file := range s.files {
		if !inside(c.at, file.path) || listing.Omits(file.path) {
			continue
		}
		copies, err := s.resolve(ctx, file)
		if err != nil {
			return c, err
		}
		if copies == nil {
			s.refuse(file.path, "it is a submodule, or a link to nothing in this source")
		}
		c.files = append(c.files, copies...)
	}
	return c, nil
}

// resolve returns a regular file as it is, and for a link the files of this source that it stands for.
func (s *survey) resolve(ctx context.Context, file treeFile) (copies []treeFile, err error) {
	const link = "120000"
	if file.isRegular() {
		return []treeFile{file}, nil
	}
	if file.mode != link {
		return nil, nil
	}
	if err := s.load(ctx, []candidate{{files: []treeFile{file}}}); err != nil {
		return nil, err
	}
	written := string(s.contents[file.id])
	target := path.Join(path.Dir(file.path), written)
	if path.IsAbs(written) || inside(target, file.path) {
		return nil, nil
	}
	for _, other := range s.files {
		if inside(target, other.path) && other.isRegular() {
			other.path = file.path + strings.TrimPrefix(other.path, target)
			copies, s.taken[file.path] = append(copies, other), true
		}
	}
	return copies, nil
}
