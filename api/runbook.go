package api

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/runbooks"
)

const runbookStyle = `:root{color-scheme:light dark}
body{font:16px/1.55 system-ui,sans-serif;max-width:48rem;margin:2rem auto;padding:0 1rem}
pre{background:#8882;padding:.75rem;border-radius:6px;overflow-x:auto}
code{font-size:.875em}:not(pre)>code{overflow-wrap:anywhere}
table{border-collapse:collapse;display:block;overflow-x:auto}
td,th{border:1px solid #8886;padding:.35rem .6rem;text-align:left;vertical-align:top}`

var (
	runbookPage = template.Must(template.New("runbook").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}} · Recourse runbook</title><style>` + runbookStyle + `</style>
<main>{{.Body}}</main></html>`))
	runbookStyleHash = sha256.Sum256([]byte(runbookStyle))
	runbookPolicy    = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(runbookStyleHash[:]) + "'"
)

// showRunbook serves NAME as a page that stands alone, and NAME.md as Markdown.
func showRunbook(c echo.Context) error {
	name, wantsMarkdown := strings.CutSuffix(c.Param("name"), ".md")
	markdown, ok := runbooks.Markdown(name)
	if !ok {
		return problem.NotFound("there is no runbook %.60q; there are: %s", name, strings.Join(runbooks.Names(), ", "))
	}
	if wantsMarkdown {
		return c.Blob(http.StatusOK, "text/markdown; charset=utf-8", markdown)
	}
	var page struct {
		Title string
		Body  template.HTML
	}
	page.Title, _ = runbooks.Title(name)
	page.Body, _ = runbooks.HTML(name)
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, runbookPolicy)
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMETextHTMLCharsetUTF8)
	return runbookPage.Execute(c.Response(), page)
}
