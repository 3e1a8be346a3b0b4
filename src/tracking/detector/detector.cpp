#include "lorentz/tracking/detector.hpp"

#include <utility>

#include "lorentz/core/error.hpp"

namespace lorentz::tracking {
namespace {

#ifdef KOKKOS_ENABLE_CUDA

/// A field's nodes in a CUDA array, with a texture that interpolates them.
class Texture {
 public:
  Texture(const ExecutionSpace& space, const FieldView& field) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaMemcpy3DParms copy{};
    copy.extent = make_cudaExtent(field.count_x, field.count_y, field.count_z);
    check(cudaSetDevice(space.cuda_device()));
    check(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent));
    array_.reset(copy.dstArray);
    copy.srcPtr = make_cudaPitchedPtr(const_cast<FieldView::Node*>(field.nodes), field.count_x * sizeof(float4),
                                      field.count_x, field.count_y);
    copy.kind = cudaMemcpyDefault;
    check(cudaMemcpy3DAsync(&copy, space.cuda_stream()));
    space.fence("lorentz::tracking::field_texture");

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_.get();
    cudaTextureDesc sampling{};
    for (auto& mode : sampling.addressMode) mode = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    check(cudaCreateTextureObject(&handle_, &resource, &sampling, nullptr));
  }
  ~Texture() { cudaDestroyTextureObject(handle_); }

  [[nodiscard]] cudaTextureObject_t handle() const { return handle_; }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("field texture: ") + cudaGetErrorString(status));
  }

  std::unique_ptr<cudaArray, cudaError_t (*)(cudaArray_t)> array_{nullptr, cudaFreeArray};
  cudaTextureObject_t handle_ = 0;
};

#endif

}  // namespace

Detector::Detector(const ExecutionSpace& space, Geometry geometry, [[maybe_unused]] FieldStorage storage)
    : geometry_(std::make_shared<const Geometry>(std::move(geometry))) {
  require(std::fabs(geometry_->view().field.at({}).z) >= 0.05F,
          "the field at the origin is below 0.05 T, too weak to measure momenta");
  view_ = geometry_->view([&](const auto& table) {
    const auto copy = to_device(space, table);
    tables_.push_back(std::make_shared<decltype(copy)>(copy));
    return copy.data();
  });
#ifdef KOKKOS_ENABLE_CUDA
  if (storage == FieldStorage::texture) {
    const auto texture = std::make_shared<const Texture>(space, view_.field);
    view_.field.texture = texture->handle();
    tables_.push_back(texture);
  }
#endif
}

}  // namespace lorentz::tracking
