package adapters

import (
	"maps"

	"github.com/git-omh/git-omh/compose"
)

func (r *renderer) servers() error {
	binding := r.adapter.MCP
	if binding == nil {
		for _, server := range r.profile.Servers {
			r.dropUnbound(compose.MCP, server.Name)
		}
		return nil
	}
	file := r.place(binding.Path)
	table := r.documents.table(file, binding.Key)
	for _, server := range r.profile.Servers {
		template, place := binding.Local, "local"
		if server.URL != "" {
			template, place = binding.Remote, "remote"
		}
		if server.IsSSE() {
			template, place = binding.SSE, "sse"
		}
		if template == "" {
			r.drop(compose.MCP, server.Name, "it takes no %s server", place)
			continue
		}
		native, err := fillJSON(template, object{
			"command": server.Command, "args": append([]string{}, server.Args...),
			"argv": append([]string{server.Command}, server.Args...),
			"env":  neverNil(server.Env), "inherited": inherited(),
			"url": server.URL, "headers": neverNil(server.Headers),
		})
		if err != nil {
			return r.adapterFault("mcp."+place, err)
		}
		table[server.Name] = native
		r.Servers = append(r.Servers, server)
		r.staged(compose.MCP, server.Name, file)
	}
	return nil
}

func neverNil(values map[string]string) map[string]string {
	filled := map[string]string{}
	maps.Copy(filled, values)
	return filled
}

// inherited lists the pod's variables that a server needs, for a harness that passes on none by itself.
func inherited() []string {
	return []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "npm_config_registry", "npm_config_cache",
		"OMH_SESSION", "OMH_PROJECT_DIR",
	}
}
