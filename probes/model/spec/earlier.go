package spec

import "encoding/json"

// UnmarshalJSON also reads the bare list of indexes that a spec may have in place of sources.
func (s *Spec) UnmarshalJSON(data []byte) error {
	type fields Spec
	stored := struct {
		*fields
		Indexes []string `json:"indexes"`
	}{fields: (*fields)(s)}
	err := json.Unmarshal(data, &stored)
	for _, index := range stored.Indexes {
		s.Sources = append(s.Sources, Source{Address: index, Search: Search{Pooled: true}})
	}
	return err
}
