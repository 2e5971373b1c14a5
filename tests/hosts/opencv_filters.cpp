// A program to capture: OpenCV's filters on a UMat.
#include <iostream>
#include <opencv2/imgproc.hpp>

int main() {
  cv::Mat colour(600, 801, CV_8UC3);
  cv::randu(colour, 0, 256);
  cv::UMat grey;
  cv::cvtColor(colour.getUMat(cv::ACCESS_READ), grey, cv::COLOR_BGR2GRAY);
  cv::UMat real;
  grey.convertTo(real, CV_32F, 1.0 / 255);
  cv::UMat blurred;
  cv::GaussianBlur(real(cv::Rect(3, 5, 700, 500)), blurred, {7, 7}, 1.5);
  cv::UMat smaller;
  cv::resize(blurred, smaller, {333, 222});
  std::cout << cv::sum(smaller.getMat(cv::ACCESS_READ))[0] << "\n";
}
