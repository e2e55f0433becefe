module physics
  implicit none
contains
  subroutine advance(x, v)
    real, intent(inout) :: x, v
    v = v - 0.01 * x
    x = x + 0.01 * v
  end subroutine

  subroutine simulate(x, v)
    real, intent(inout) :: x, v
    integer :: step
    do step = 1, 1000
      call advance(x, v)
    end do
  end subroutine
end module

program orbit
  use physics
  real :: x = 1, v = 0
  call simulate(x, v)
  print *, x
end program
