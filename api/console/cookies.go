package console

import (
	"net/http"
	"time"
)

const (
	sessionCookie = "session"
	// visitorCookie ties the sign-in form to a browser that has no session yet.
	visitorCookie = "visitor"
)

// cookieName keeps a demo from signing its user out of a real server on another port.
func (c *Console) cookieName(name string) string {
	if c.opts.Demo {
		name = "demo_" + name
	}
	if c.secure {
		return "__Host-recourse_" + name // no other host of the domain can set it
	}
	return "recourse_" + name
}

func (c *Console) cookie(v *visit, name string) string {
	cookie, err := v.web.Cookie(c.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie deletes the cookie if life is negative. SameSite is Lax, so that a
// link in a ticket opens signed in.
func (c *Console) setCookie(v *visit, name, value string, life time.Duration) {
	v.web.SetCookie(&http.Cookie{
		Name: c.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	})
}
