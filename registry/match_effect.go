package registry

import "slices"

// mayHaveTakenEffect reports whether the error holds more than the rejection
// that best describes. A script or a server can pass on a rejection after doing
// part of its work, and a client can report one that followed a time-out.
func (s *search) mayHaveTakenEffect(best *rule) bool {
	if best.specificity == ByTool { // its author knows what this tool's errors mean
		return false
	}
	// A service that states its own code knows better than the status it chose.
	vendorStated := best.Match.Protocol == Vendor && s.query.position(best.Match) >= 0
	for _, stated := range s.stated {
		r := stated.rule
		if r == nil || r.Rejected || stated.protocol == Vendor || best.Match.covers(stated.protocol, stated.code) {
			continue
		}
		if stated.protocol == Exit && best.Match.Program == "" {
			return true
		}
		serverFailed := stated.protocol != SQLState && stated.protocol != Exit && slices.Contains([]Category{Server, Overloaded, Network}, r.Category)
		if r.Category == Timeout || (serverFailed && !vendorStated) {
			return true
		}
	}
	return best.Category == RateLimit && slices.ContainsFunc(s.candidates, s.tellsOfLostReply)
}

func (s *search) tellsOfLostReply(c candidate) bool {
	return c.fromText() && c.specificity != ByLastResort && !c.Rejected && (c.Category == Timeout || c.Category == Network) &&
		(c.pattern == nil || c.pattern.matches(&s.text)) && !c.unless.matches(&s.text)
}
