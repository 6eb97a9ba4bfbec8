package spec

import (
	"encoding/json"

	"metalready/probes/base/address"
	"metalready/probes/base/lists"
)

// A login is in a spec only between being read and being used: these stored forms lack it.

// MarshalJSON leaves the login out.
func (r Request) MarshalJSON() ([]byte, error) {
	type fields Request
	r.Line = address.WithoutLogin(r.Line)
	return json.Marshal(fields(r))
}

// MarshalJSON leaves the login out.
func (s Source) MarshalJSON() ([]byte, error) {
	type fields Source
	s.Address = address.WithoutLogin(s.Address)
	return json.Marshal(fields(s))
}

// MarshalJSON leaves every secret out, since these lines are only compared.
func (p Project) MarshalJSON() ([]byte, error) {
	type fields Project
	p.Asked = lists.Map(p.Asked, address.Public)
	return json.Marshal(fields(p))
}
