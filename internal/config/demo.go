package config

import "path/filepath"

// isolateDemo keeps simulated traffic away from all that is real: the database,
// the destinations, and, unless the command line names them, the model that
// costs money and the address of another server.
func (s *Settings) isolateDemo() {
	s.DataDir = filepath.Join(s.DataDir, "demo")
	s.DatabaseURL, s.DirectDatabaseURL = "", ""
	s.SecretKey, s.PreviousSecretKeys = "", nil
	s.Destinations, s.Routes, s.Loops = nil, nil, nil
	if !s.flags.Changed("model") {
		s.Model, s.ModelBaseURL = "", ""
	}
	if !s.flags.Changed("public-url") {
		s.PublicURL = ""
	}
}
