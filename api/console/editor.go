package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"github.com/recourse-svc/recourse/interpret/curate"
	"github.com/recourse-svc/recourse/registry"
)

// editorPage shows one entry or tool: as a form to admins, as a list to others.
type editorPage struct {
	Kind registry.Kind
	// Name is empty for an item that is not in the registry yet.
	Name string
	// Opened is the version that the form was filled from.
	Opened int
	// Overtaken is true if somebody has changed the item since then.
	Overtaken  bool
	Groups     []fieldGroup
	Review     *review
	Suggestion *curate.Suggestion
}

func (p editorPage) render(v *visit, values url.Values) error {
	groups := entryFields
	if p.Kind == registry.KindTool {
		groups = toolFields
	}
	p.Groups = groups(p.Name != "")
	for _, group := range p.Groups {
		fill(values, group.Fields)
	}
	return v.render("editor", cmp.Or(p.Name, "New "+string(p.Kind)), p)
}

func (c *Console) showEntry(v *visit) error {
	return c.showItem(v, registry.KindEntry, func(contents *registry.Contents, id string) (url.Values, error) {
		if id == "" {
			return entryValues(registry.Entry{}), nil
		}
		entry, err := contents.Entry(id)
		return entryValues(entry), err
	})
}

func (c *Console) showTool(v *visit) error {
	return c.showItem(v, registry.KindTool, func(contents *registry.Contents, name string) (url.Values, error) {
		if name == "" {
			return toolValues(registry.DefaultTool("")), nil
		}
		tool, err := contents.Tool(name)
		return toolValues(tool), err
	})
}

// showItem renders the form that was posted, or else one filled by read.
func (c *Console) showItem(v *visit, kind registry.Kind, read func(*registry.Contents, string) (url.Values, error)) error {
	name := v.web.QueryParam("name")
	if v.form != nil || name == "" {
		if err := v.By.RequireUnboundAdmin(); err != nil {
			return err
		}
	}
	if v.form != nil {
		return postedEditor(v, kind).render(v, v.form)
	}
	contents, err := c.opts.Registry.Read(v.ctx, v.By, registry.Newest)
	if err != nil {
		return err
	}
	values, err := read(contents, name)
	if err != nil {
		return err
	}
	return editorPage{Kind: kind, Name: name, Opened: contents.Version().Number}.render(v, values)
}

func postedEditor(v *visit, kind registry.Kind) editorPage {
	opened, _ := strconv.Atoi(v.Typed("opened")) // zero only loses a warning
	return editorPage{Kind: kind, Name: v.web.QueryParam("name"), Opened: opened}
}

func (c *Console) putEntry(v *visit) error {
	entry, err := readEntry(v.form)
	if err != nil {
		return err
	}
	return c.putItem(v, registry.KindEntry, registry.PutEntry(entry))
}

func (c *Console) putTool(v *visit) error {
	tool, err := readTool(v.form)
	if err != nil {
		return err
	}
	return c.putItem(v, registry.KindTool, registry.PutTool(tool))
}

func (c *Console) putItem(v *visit, kind registry.Kind, change registry.Change) error {
	p := postedEditor(v, kind)
	return c.propose(v, change, p.Name == "", func(r *review) error {
		if p.Review = r; p.Opened > 0 && p.Opened < r.Version {
			since, err := c.opts.Registry.Diff(v.ctx, v.By, p.Opened, r.Version)
			if err != nil {
				return err
			}
			p.Overtaken = slices.ContainsFunc(since.Items, func(d registry.Difference) bool { return d.Kind == kind && d.Name == p.Name })
		}
		return p.render(v, v.form)
	})
}

// suggestEntry is a POST because it may ask the model.
func (c *Console) suggestEntry(v *visit) error {
	suggestion, err := c.opts.Curator.Suggest(v.ctx, v.By, v.Typed("fingerprint"))
	if err != nil {
		return err
	}
	return editorPage{Kind: registry.KindEntry, Suggestion: &suggestion}.render(v, entryValues(suggestion.Entry))
}
