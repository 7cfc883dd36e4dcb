package breaker

import "github.com/recourse-svc/recourse/registry"

// toolIndex is a snapshot of the registry, with what its tools mean to each other.
type toolIndex struct {
	*registry.Snapshot
	// isFallback holds the tools that are some tool's fallback.
	isFallback map[string]bool
	// strictest holds, by provider, the greatest strictness among the tools of scope provider.
	strictest map[string]int
}

func (s *Service) indexOf(tools *registry.Snapshot) *toolIndex {
	if index := s.index.Load(); index != nil && index.Snapshot == tools {
		return index
	}
	index := &toolIndex{Snapshot: tools, isFallback: map[string]bool{}, strictest: map[string]int{}}
	for _, tool := range tools.Tools() {
		for _, fallback := range tool.Fallbacks {
			index.isFallback[fallback] = true
		}
		if provider := scopeOf(tool); provider != "" {
			index.strictest[provider] = max(index.strictest[provider], strictness(tool))
		}
	}
	s.index.Store(index)
	return index
}

func (s *Service) currentTools() *toolIndex { return s.indexOf(s.opts.Registry.Snapshot()) }

// scopeOf returns the provider whose circuit the tool asks to share, or "".
func scopeOf(tool registry.Tool) string {
	if tool.Breaker.Scope != "provider" {
		return ""
	}
	return tool.ProviderName()
}

func strictness(tool registry.Tool) int {
	switch tool.Breaker.Mode {
	case modeOff:
		return 0
	case modeObserve:
		return 1
	}
	return 2
}

// keyOf keeps a tool out of its provider's circuit while another has a stricter
// mode. One that only observes would open it for the rest, with no incident,
// and one that is switched off would close it.
func (x *toolIndex) keyOf(t Target, tool registry.Tool) key {
	if provider := scopeOf(tool); provider != "" && strictness(tool) == x.strictest[provider] {
		return key{tenant: t.Tenant, provider: provider, feature: t.Feature}
	}
	return key{tenant: t.Tenant, tool: t.Tool, feature: t.Feature}
}

// behind returns the tool behind a stored circuit. If the tool has moved to
// another circuit since, this one is treated as switched off, so that it does
// not stay open for ever.
func (x *toolIndex) behind(at located) registry.Tool {
	tool, _ := x.Tool(at.tool)
	if x.keyOf(Target{Tenant: at.key.tenant, Tool: at.tool, Feature: at.key.feature}, tool) != at.key {
		tool.Breaker.Mode = modeOff
	}
	return tool
}
