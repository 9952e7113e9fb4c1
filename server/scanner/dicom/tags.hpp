#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

class DcmItem;

namespace boldloop::dicom {

/// A private tag has the low byte of its element, its creator, and the type that implicit VR omits.
struct Tag {
  std::uint16_t group = 0;
  std::uint16_t element = 0;
  const char* creator = nullptr;
  const char* type = nullptr;
};

inline constexpr Tag kImageType{0x0008, 0x0008};
inline constexpr Tag kSopClass{0x0008, 0x0016};
inline constexpr Tag kSeriesDate{0x0008, 0x0021};
inline constexpr Tag kSeriesTime{0x0008, 0x0031};
inline constexpr Tag kSeriesDescription{0x0008, 0x103e};
inline constexpr Tag kComplexComponent{0x0008, 0x9208};
inline constexpr Tag kScanningSequence{0x0018, 0x0020};
inline constexpr Tag kAcquisitionType{0x0018, 0x0023};
inline constexpr Tag kSequenceName{0x0018, 0x0024};
inline constexpr Tag kSliceThickness{0x0018, 0x0050};
inline constexpr Tag kRepetitionTime{0x0018, 0x0080};
inline constexpr Tag kEchoTime{0x0018, 0x0081};
inline constexpr Tag kEchoNumber{0x0018, 0x0086};
inline constexpr Tag kSliceSpacing{0x0018, 0x0088};
inline constexpr Tag kSoftwareVersions{0x0018, 0x1020};
inline constexpr Tag kPhaseEncodingAxis{0x0018, 0x1312};
inline constexpr Tag kEchoPulseSequence{0x0018, 0x9008};
inline constexpr Tag kEchoPlanar{0x0018, 0x9018};
inline constexpr Tag kEffectiveEchoTime{0x0018, 0x9082};
inline constexpr Tag kTimingGroup{0x0018, 0x9112};
inline constexpr Tag kEchoGroup{0x0018, 0x9114};
inline constexpr Tag kFieldOfViewGroup{0x0018, 0x9125};
inline constexpr Tag kFrameTypeGroup{0x0018, 0x9226};
inline constexpr Tag kStudyUid{0x0020, 0x000d};
inline constexpr Tag kSeriesUid{0x0020, 0x000e};
inline constexpr Tag kSeriesNumber{0x0020, 0x0011};
inline constexpr Tag kAcquisitionNumber{0x0020, 0x0012};
inline constexpr Tag kInstanceNumber{0x0020, 0x0013};
inline constexpr Tag kPosition{0x0020, 0x0032};
inline constexpr Tag kOrientation{0x0020, 0x0037};
inline constexpr Tag kTemporalPosition{0x0020, 0x0100};
inline constexpr Tag kTemporalPositions{0x0020, 0x0105};
inline constexpr Tag kImageComments{0x0020, 0x4000};
inline constexpr Tag kInStackPosition{0x0020, 0x9057};
inline constexpr Tag kFrameContentGroup{0x0020, 0x9111};
inline constexpr Tag kPositionGroup{0x0020, 0x9113};
inline constexpr Tag kOrientationGroup{0x0020, 0x9116};
inline constexpr Tag kTemporalIndex{0x0020, 0x9128};
inline constexpr Tag kSamplesPerPixel{0x0028, 0x0002};
inline constexpr Tag kFrames{0x0028, 0x0008};
inline constexpr Tag kRows{0x0028, 0x0010};
inline constexpr Tag kColumns{0x0028, 0x0011};
inline constexpr Tag kPixelSpacing{0x0028, 0x0030};
inline constexpr Tag kBitsAllocated{0x0028, 0x0100};
inline constexpr Tag kBitsStored{0x0028, 0x0101};
inline constexpr Tag kPixelRepresentation{0x0028, 0x0103};
inline constexpr Tag kRescaleIntercept{0x0028, 0x1052};
inline constexpr Tag kRescaleSlope{0x0028, 0x1053};
inline constexpr Tag kMeasuresGroup{0x0028, 0x9110};
inline constexpr Tag kRescaleGroup{0x0028, 0x9145};
inline constexpr Tag kSharedGroups{0x5200, 0x9229};
inline constexpr Tag kFrameGroups{0x5200, 0x9230};

inline constexpr Tag kSiemensImageHeader{0x0029, 0x10, "SIEMENS CSA HEADER", "OB"};
inline constexpr Tag kSiemensSeriesHeader{0x0029, 0x20, "SIEMENS CSA HEADER", "OB"};
inline constexpr Tag kSiemensMosaicSlices{0x0019, 0x0a, "SIEMENS MR HEADER", "US"};
inline constexpr Tag kXaSeriesGroup{0x0021, 0xfe, "SIEMENS MR SDS 01", "SQ"};
inline constexpr Tag kXaProtocol{0x0021, 0x19, "SIEMENS MR SDS 01", "OB"};
inline constexpr Tag kXaImageGroup{0x0021, 0xfe, "SIEMENS MR SDI 02", "SQ"};
inline constexpr Tag kXaImageType{0x0021, 0x75, "SIEMENS MR SDI 02", "CS"};
inline constexpr Tag kXaPhasePositive{0x0021, 0x1c, "SIEMENS MR SDI 02", "IS"};
inline constexpr Tag kGeEchoes{0x0019, 0x7e, "GEMS_ACQU_01", "SS"};
inline constexpr Tag kGeSequence{0x0019, 0x9c, "GEMS_ACQU_01", "LO"};
inline constexpr Tag kGeResearchEchoes{0x0019, 0xa9, "GEMS_ACQU_01", "DS"};
inline constexpr Tag kGeSlices{0x0021, 0x4f, "GEMS_RELA_01", "SS"};
inline constexpr Tag kGeComponent{0x0043, 0x2f, "GEMS_PARM_01", "SS"};
inline constexpr Tag kGeGroupDelay{0x0043, 0x7c, "GEMS_PARM_01", "FL"};
inline constexpr Tag kPhilipsSlices{0x2001, 0x18, "Philips Imaging DD 001", "SL"};
inline constexpr Tag kPhilipsTechnique{0x2001, 0x20, "Philips Imaging DD 001", "LO"};
inline constexpr Tag kPhilipsDynamics{0x2001, 0x81, "Philips Imaging DD 001", "IS"};
inline constexpr Tag kPhilipsScale{0x2005, 0x0e, "Philips MR Imaging DD 001", "FL"};
inline constexpr Tag kPhilipsFrameGroup{0x2005, 0x0f, "Philips MR Imaging DD 005", "SQ"};
inline constexpr Tag kUihSlices{0x0065, 0x50, "Image Private Header", "DS"};
inline constexpr Tag kUihSliceItems{0x0065, 0x51, "Image Private Header", "SQ"};

/// Readies DCMTK: our private tags, its decoders, and silence, since its log would quote patient
/// details. It takes some milliseconds the first time. Safe from any thread.
void prepare();

/// A view of a data set or sequence item. Absent tags, and all tags of an absent item, read as
/// empty.
class Item {
 public:
  explicit Item(DcmItem* item = nullptr) : item_(item) {}

  explicit operator bool() const { return item_ != nullptr; }
  /// All values, with backslashes between them.
  [[nodiscard]] std::string text(Tag tag) const;
  /// Whether one of the values is `word`.
  [[nodiscard]] bool has_word(Tag tag, std::string_view word) const;
  [[nodiscard]] std::vector<double> numbers(Tag tag) const;
  [[nodiscard]] std::optional<double> number(Tag tag) const;
  /// Clamped to 0 to a billion.
  [[nodiscard]] int count(Tag tag, int fallback = 0) const;
  [[nodiscard]] std::string_view bytes(Tag tag) const;
  [[nodiscard]] std::vector<Item> items(Tag sequence) const;
  /// The sequence's first item.
  Item operator[](Tag sequence) const;

 private:
  DcmItem* item_;
};

}  // namespace boldloop::dicom
