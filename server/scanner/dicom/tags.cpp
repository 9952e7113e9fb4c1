#include "scanner/dicom/tags.hpp"

#include <algorithm>
#include <mutex>

#include <boost/algorithm/string.hpp>
#include <dcmtk/dcmdata/dcdicent.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcitem.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>

#include "base/text.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop::dicom {
namespace {

constexpr std::array kPrivateTags{kSiemensImageHeader, kSiemensSeriesHeader, kSiemensMosaicSlices,
                                  kXaSeriesGroup,      kXaProtocol,          kXaImageGroup,
                                  kXaImageType,        kXaPhasePositive,     kGeEchoes,
                                  kGeSequence,         kGeResearchEchoes,    kGeSlices,
                                  kGeComponent,        kGeGroupDelay,        kPhilipsSlices,
                                  kPhilipsTechnique,   kPhilipsDynamics,     kPhilipsScale,
                                  kPhilipsFrameGroup,  kUihSlices,           kUihSliceItems};

void prepare_once() {
  OFLog::configure(OFLogger::OFF_LOG_LEVEL);
  dcmEnableUnknownVRConversion.set(OFTrue);  // Anonymisers turn private tags into UN.
  DcmDataDictionary& dictionary = dcmDataDict.wrlock();
  for (const Tag& tag : kPrivateTags) {
    dictionary.addEntry(new DcmDictEntry(tag.group, tag.element, DcmVR(tag.type), "Private", 1,
                                         DcmVariableVM, "private", OFFalse, tag.creator));
  }
  dcmDataDict.wrunlock();
  DJDecoderRegistration::registerCodecs();
  DJLSDecoderRegistration::registerCodecs();
  DcmRLEDecoderRegistration::registerCodecs();
}

DcmElement* find(DcmItem* item, Tag tag) {
  if (item == nullptr) return nullptr;
  // Elements rise, so a creator comes before the block that it reserves.
  int wanted = tag.creator == nullptr ? tag.element : -1;
  for (DcmObject* object = item->nextInContainer(nullptr);
       object != nullptr && object->getGTag() <= tag.group;
       object = item->nextInContainer(object)) {
    if (object->getGTag() != tag.group) continue;
    auto* element = dynamic_cast<DcmElement*>(object);
    if (object->getETag() == wanted) return element;
    OFString creator;
    if (wanted < 0 && object->getTag().isPrivateReservation() &&
        element->getOFString(creator, 0).good() && creator == tag.creator) {
      wanted = object->getETag() * 0x100 + tag.element;
    }
  }
  return nullptr;
}

std::vector<std::string> values_of(const std::string& text) {
  std::vector<std::string> values;
  boost::split(values, text, [](char c) { return c == '\\'; });
  for (std::string& value : values) boost::trim(value);
  return values;
}

}  // namespace

void prepare() {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_once);
}

std::string Item::text(Tag tag) const {
  constexpr std::size_t kLongest = 10240;
  DcmElement* element = find(item_, tag);
  OFString text;
  if (element != nullptr && element->getLength() <= kLongest) element->getOFStringArray(text);
  return {text.c_str(), text.size()};
}

bool Item::has_word(Tag tag, std::string_view word) const {
  return std::ranges::count(values_of(text(tag)), word) > 0;
}

std::vector<double> Item::numbers(Tag tag) const {
  std::vector<double> numbers;
  for (const std::string& value : values_of(text(tag))) {
    const auto number = parse_number(value);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<double> Item::number(Tag tag) const {
  const std::vector<double> all = numbers(tag);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

int Item::count(Tag tag, int fallback) const { return count_of(number(tag).value_or(fallback)); }

std::string_view Item::bytes(Tag tag) const {
  DcmElement* element = find(item_, tag);
  Uint8* data = nullptr;
  if (element == nullptr || element->getUint8Array(data).bad() || data == nullptr) return {};
  return {reinterpret_cast<const char*>(data), element->getLength()};
}

std::vector<Item> Item::items(Tag sequence) const {
  std::vector<Item> items;
  if (auto* found = dynamic_cast<DcmSequenceOfItems*>(find(item_, sequence))) {
    for (DcmObject* next = found->nextInContainer(nullptr); next != nullptr;
         next = found->nextInContainer(next)) {
      items.emplace_back(dynamic_cast<DcmItem*>(next));
    }
  }
  return items;
}

Item Item::operator[](Tag sequence) const {
  auto* found = dynamic_cast<DcmSequenceOfItems*>(find(item_, sequence));
  return Item(found != nullptr && found->card() > 0 ? found->getItem(0) : nullptr);
}

}  // namespace boldloop::dicom
