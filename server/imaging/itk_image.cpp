#include "imaging/itk_image.hpp"

#include <algorithm>
#include <mutex>

#include <itkMultiThreaderBase.h>

namespace boldloop {

void prepare_itk() {
  static std::once_flag prepared;
  std::call_once(prepared, [] {
    using Threader = itk::MultiThreaderBase;
    itk::Object::GlobalWarningDisplayOff();
    Threader::SetGlobalDefaultThreader(Threader::ThreaderEnum::Platform);
    Threader::SetGlobalDefaultNumberOfThreads(1);
    ItkImage::New();  // The first object sets up ITK's factories, which is not safe across threads.
  });
}

ItkImage::Pointer to_itk(const Image& image) {
  ItkImage::SizeType size;
  ItkImage::DirectionType direction;
  const Vec3 spacing = image.grid.spacing_mm();
  const Vec3 origin = image.grid.index_to_world.translation();
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = image.grid.size[axis];
    for (int row = 0; row < 3; ++row) {
      direction(row, axis) = image.grid.index_to_world(row, axis) / spacing[axis];
    }
  }
  auto result = ItkImage::New();
  result->SetRegions(size);
  result->SetSpacing(spacing.data());
  result->SetOrigin(origin.data());
  result->SetDirection(direction);
  result->Allocate();
  std::ranges::copy(image.values, result->GetBufferPointer());
  return result;
}

}  // namespace boldloop
