package registry

import (
	"strconv"
	"strings"
	"time"
)

// Source says how a version came about.
type Source string

// The ways to a new version.
const (
	FromCatalog  Source = "catalog"
	FromEdit     Source = "edit"
	FromImport   Source = "import"
	FromRollback Source = "rollback"
)

// Version describes one immutable state of the registry.
type Version struct {
	Number    int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	// Author is the name of the key that made the change.
	Author string `json:"author"`
	Note   string `json:"note"`
	Source Source `json:"source"`
	// Added, Changed and Removed count entries and tools, against the version before.
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

// ETag returns the entity tag of everything that is read at a version.
func ETag(version int) string { return `"` + strconv.Itoa(version) + `"` }

// is also compares times, because a restored database uses numbers again.
func (v Version) is(other Version) bool {
	return v.Number == other.Number && v.CreatedAt.Equal(other.CreatedAt)
}

// listedIn reads an If-Match header. It takes bare numbers, which people type,
// and weak tags, which proxies make of strong ones when they compress.
func (v Version) listedIn(header string) bool {
	for tag := range strings.SplitSeq(header, ",") {
		if strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`) == strconv.Itoa(v.Number) {
			return true
		}
	}
	return false
}
