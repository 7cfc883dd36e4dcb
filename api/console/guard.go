package console

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	maxFormBytes = 1 << 20
	// sessionTimeout makes a database that hangs show as an outage, and soon.
	sessionTimeout = 10 * time.Second
)

var (
	errForged = problem.New(http.StatusForbidden, "csrf",
		"the form came from another site, or from before you signed in, or cookies are off; reload the page and send it again")
	errSessionEnded = problem.New(http.StatusUnauthorized, "unauthorized", "your session had ended, so nothing was saved; sign in and send it again")
)

// open serves a page that needs no session.
func (c *Console) open(next handler) echo.HandlerFunc {
	return func(web echo.Context) error {
		v := c.newVisit(web)
		c.greet(v)
		if err := c.readForm(v); err != nil {
			return err
		}
		if err := v.checkCSRF(); err != nil {
			return err
		}
		return next(v)
	}
}

// signedIn serves a page to a session whose key is still good, and asks anybody else to sign in.
func (c *Console) signedIn(next handler) echo.HandlerFunc {
	return func(web echo.Context) error {
		v := c.newVisit(web)
		if err := c.readForm(v); err != nil {
			return err
		}
		switch err := c.resume(v); {
		case errors.Is(err, errNoToken) && v.form == nil:
			return web.Redirect(http.StatusSeeOther, strings.TrimSuffix(link("/sign-in", "next", web.Request().URL.RequestURI()), "?next=%2F"))
		case errors.Is(err, errNoToken):
			c.greet(v)
			v.Failure = errSessionEnded
			return v.render("sign_in", "Sign in", signInPage{Next: refererPath(v), Unsent: v.unsent()})
		case err != nil:
			return err
		}
		if err := v.checkCSRF(); err != nil {
			return err
		}
		return next(v)
	}
}

// resume finds who the session's key belongs to, as the API would on each request.
func (c *Console) resume(v *visit) error {
	token := c.cookie(v, sessionCookie)
	if token == "" {
		return errNoToken
	}
	ctx, cancel := context.WithTimeout(v.ctx, sessionTimeout)
	defer cancel()
	key, err := c.keyBehind(ctx, readToken, sessionToken, token)
	if err != nil {
		return err
	}
	by, ok := c.opts.Keys.Find(ctx, key)
	if !ok {
		return errNoToken
	}
	v.By, v.CSRF = by, csrfToken(token)
	return nil
}

// greet prepares the sign-in form for a browser without a session.
func (c *Console) greet(v *visit) {
	secret := c.cookie(v, visitorCookie)
	if secret == "" {
		secret = rand.Text()
		c.setCookie(v, visitorCookie, secret, sessionLife)
	}
	v.CSRF = csrfToken(secret)
}

// csrfToken derives what forms carry from a cookie that scripts cannot read.
func csrfToken(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("csrf"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (v *visit) checkCSRF() error {
	if v.form != nil && !hmac.Equal([]byte(v.form.Get("csrf")), []byte(v.CSRF)) {
		return errForged
	}
	return nil
}

// readForm reads a POST's fields, unless the browser says that another site sent them.
func (c *Console) readForm(v *visit) error {
	req := v.web.Request()
	if req.Method != http.MethodPost {
		return nil
	}
	if c.origins.Check(req) != nil {
		return errForged
	}
	req.Body = http.MaxBytesReader(v.web.Response(), req.Body, maxFormBytes)
	if err := req.ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return problem.New(http.StatusRequestEntityTooLarge, "body_too_large", "the form is larger than the limit of 1 MiB; go back and send less")
		}
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			return refusal
		}
		return problem.Invalid("the form could not be read; go back and send it again")
	}
	v.form = url.Values{}
	for name, values := range req.PostForm {
		for _, value := range values {
			v.form.Add(name, strings.ReplaceAll(value, "\r\n", "\n"))
		}
	}
	return nil
}
