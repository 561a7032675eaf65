package adapters

import "sync"

// catalogueHarness is the harness whose formats the catalogue uses: its front matter, placeholders and names for tools.
const catalogueHarness = "claude"

var catalogueAdapter = sync.OnceValue(func() *Adapter { return mustLoad(catalogueHarness) })

// CatalogueAdapter describes the catalogue's own formats. The caller must not change it.
func CatalogueAdapter() *Adapter { return catalogueAdapter() }

// mustLoad loads a shipped adapter, which the tests show to be valid.
func mustLoad(name string) *Adapter {
	adapter, err := loadBuiltIn(name)
	if err != nil {
		panic(err)
	}
	return adapter
}
