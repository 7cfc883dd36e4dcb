package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"
)

var assetTypes = map[string]string{
	"console.css": "text/css; charset=utf-8",
	"console.js":  "text/javascript; charset=utf-8",
	"icon.svg":    "image/svg+xml",
}

// assetVersion is part of each asset's address, so that browsers may keep it for good.
var assetVersion = sync.OnceValue(func() string {
	digest := sha256.New()
	entries, _ := files.ReadDir("assets") // compiled in
	for _, entry := range entries {
		content, _ := files.ReadFile("assets/" + entry.Name())
		digest.Write(content)
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
})

func serveAsset(web echo.Context) error {
	name := web.Param("name")
	content, err := files.ReadFile("assets/" + name)
	if err != nil {
		return echo.ErrNotFound
	}
	// During an upgrade, a page from one release may reach a replica of another.
	if web.QueryParam("v") == assetVersion() {
		web.Response().Header().Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	return web.Blob(http.StatusOK, assetTypes[name], content)
}
