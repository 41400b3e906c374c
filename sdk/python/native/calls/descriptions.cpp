#include "native/calls/descriptions.hpp"

#include "functions/table.hpp"

namespace tenon::python {
namespace {

nb::str text_of(std::string_view text) { return nb::str(text.data(), text.size()); }

nb::list texts_of(const std::vector<std::string_view>& texts) {
  nb::list all;
  for (const std::string_view text : texts) {
    all.append(text_of(text));
  }
  return all;
}

nb::list describe_rows() {
  nb::list rows;
  for (const functions::Function& row : functions::table().rows()) {
    rows.append(nb::make_tuple(texts_of(row.names()), text_of(row.summary()), text_of(row.result()),
                               texts_of(row.fields())));
  }
  return rows;
}

nb::list describe_formals(std::size_t place) {
  nb::list formals;
  for (const functions::Function::Formal& formal : functions::table().rows().at(place).formals()) {
    formals.append(nb::make_tuple(texts_of(formal.spellings), text_of(formal.annotation),
                                  text_of(formal.default_text), formal.is_keyword_only,
                                  formal.is_variadic));
  }
  return formals;
}

}  // namespace

void bind_descriptions(nb::module_& module) {
  module.def("describe_rows", describe_rows);
  module.def("describe_formals", describe_formals);
}

}  // namespace tenon::python
